-- Returns the relations in the spans from $1 to $2. The usual values for a plain table are returned
-- as null, which is faster to send and to read.
WITH spans AS (SELECT * FROM unnest($1::oid[], $2::oid[]) s(low, high))
SELECT c.oid, c.reltype, c.relnamespace, c.relname, c.relowner,
       CASE c.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized_view' WHEN 'f' THEN 'foreign_table' END,
       -- Whether LOCK would fail. For an owner it fails only after a REVOKE, so the slow test of
       -- privileges is made only if the table has an access list.
       CASE WHEN c.relacl IS NOT NULL AND c.relkind IN ('r', 'p')
            THEN NOT has_table_privilege(c.oid, 'UPDATE, DELETE, TRUNCATE') END,
       nullif(c.relhassubclass, false), nullif(c.relispartition, false),
       CASE WHEN c.oid IN (SELECT unnest(ARRAY(
                   SELECT inhrelid FROM spans, LATERAL (
                     SELECT inhrelid FROM pg_inherits WHERE inhrelid BETWEEN low AND high OFFSET 0) i)))
            THEN ARRAY(SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid ORDER BY inhseqno) END,
       CASE WHEN c.relpages > 0 THEN c.relpages END
FROM spans,
     LATERAL (SELECT * FROM pg_class
              WHERE oid BETWEEN low AND high AND relkind IN ('r', 'p', 'v', 'm', 'f') OFFSET 0) c
