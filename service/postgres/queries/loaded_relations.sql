-- For each of the relations ($1, $2): whether its schema exists, whether it exists, and whether it is
-- an unlogged table with no rows, as after a crash.
SELECT s.oid IS NOT NULL, c.oid IS NOT NULL,
       CASE WHEN c.relpersistence = 'u' THEN pg_relation_size(c.oid) = 0 END
FROM unnest($1::name[], $2::name[]) WITH ORDINALITY n(schema_name, name, place)
LEFT JOIN pg_namespace s ON s.nspname = n.schema_name
LEFT JOIN LATERAL (SELECT oid, relpersistence FROM pg_class WHERE relname = n.name AND relnamespace = s.oid OFFSET 0) c ON true
ORDER BY place
