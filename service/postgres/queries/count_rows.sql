-- For each of the relations $1 that can have rows, its place in the list and a query. The query counts
-- the rows, and names a column that refers to a large object, if one does. The server counts no scan
-- for a sample.
SELECT place - 1,
       format('SELECT count(*), %s FROM ONLY %s t TABLESAMPLE SYSTEM (100)',
              coalesce((SELECT 'min(CASE ' || string_agg(format(
                                 'WHEN EXISTS (SELECT FROM pg_largeobject_metadata WHERE oid = %s) THEN %L',
                                 format(CASE WHEN y.typcategory = 'A' THEN 'ANY (t.%I::oid[])' ELSE 't.%I::oid' END, attname), attname), ' ') || ' END)'
                        FROM pg_attribute a, LATERAL (SELECT * FROM pg_type WHERE oid = atttypid OFFSET 0) y
                        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND y.typcategory IN ('N', 'A')
                          AND (WITH RECURSIVE bases(oid) AS (
                                 SELECT y.oid UNION
                                 SELECT (SELECT coalesce(nullif(typbasetype, 0), typelem) FROM pg_type WHERE oid = bases.oid) FROM bases)
                               SELECT bool_or(oid = 'oid'::regtype) FROM bases)), 'NULL'),
              c.oid::regclass)
FROM unnest($1::oid[]) WITH ORDINALITY t(oid, place),
     LATERAL (SELECT oid FROM pg_class WHERE oid = t.oid AND relkind IN ('r', 'm') AND relispopulated OFFSET 0) c
