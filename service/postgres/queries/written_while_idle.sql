-- Returns a query for each of the tables $1, and whether our role may see all of the table's rows.
-- The query returns true for each row from a transaction that ended after the table's idle time
-- began, and false for each other row. If $2 is true, the rows of a transaction that was still open
-- when the table was moved also count as new.
--
-- The query reads a sample of 100 percent, because the server does not count a sample as a scan
-- and reads it through a small ring of buffers. A frozen row keeps its 32-bit xmin, which looks new
-- again after a wraparound. Looking back at most a billion transactions makes that rare.
SELECT relid, format($$
    SELECT age(xmin) <= (SELECT age(greatest(%s, next - 1000000000)::text::xid8::xid)
                         FROM (SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint) t(next))
           AND age(xmin) > (SELECT age(pg_snapshot_xmax(pg_current_snapshot())::xid))
    FROM ONLY %s TABLESAMPLE SYSTEM (100)$$,
    CASE WHEN $2 THEN coalesce(oldest_xid, '3') ELSE idle_xid END, relid::regclass),
       has_table_privilege(relid, 'SELECT') AND NOT row_security_active(relid)
FROM unnest($1::oid[]) t(oid),
     LATERAL (SELECT * FROM tablegc.sightings WHERE relid = t.oid AND catalog = 0 OFFSET 0) s
WHERE row_type = (SELECT reltype FROM pg_class WHERE oid = relid AND relkind IN ('r', 'm') AND relispopulated)
