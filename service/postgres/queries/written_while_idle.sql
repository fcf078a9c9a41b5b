-- Returns the statements that open a cursor on the table $1, and whether our role may see all of
-- its rows. The cursor returns true for each row from a transaction that ended after the table's
-- idle time began. It returns false for one in 500 of the other rows, so that no fetch takes long.
-- If $2 is true, the rows of a transaction that was still open when the table was moved also count
-- as new.
--
-- The cursor reads a sample of 100 percent, because the server does not count a sample as a scan
-- and reads it through a small ring of buffers. A frozen row keeps its 32-bit xmin, which looks new
-- again after a wraparound. Looking back at most a billion transactions makes that rare. The
-- statements make the transaction read-only, since planning may run a function of the table's
-- owner.
SELECT format($$
  SET LOCAL transaction_read_only = on;
  SET LOCAL row_security = off;
  DECLARE table_rows NO SCROLL CURSOR FOR
  SELECT is_new FROM (
    SELECT age(xmin) <= (SELECT age(greatest(%s, next - 1000000000)::text::xid8::xid)
                         FROM (SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint) t(next))
           AND age(xmin) > (SELECT age(pg_snapshot_xmax(pg_current_snapshot())::xid))
    FROM ONLY %s TABLESAMPLE SYSTEM (100)) t(is_new)
  WHERE is_new OR random() < 0.002$$, CASE WHEN $2 THEN coalesce(oldest_xid, '3') ELSE idle_xid END, relid::regclass),
       has_table_privilege(relid, 'SELECT') AND NOT row_security_active(relid)
FROM tablegc.sightings
WHERE relid = $1 AND catalog = 0
  AND row_type = (SELECT reltype FROM pg_class WHERE oid = relid AND relkind IN ('r', 'm') AND relispopulated)
