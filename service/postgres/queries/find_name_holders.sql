-- For each name, returns the object that would prevent a table from taking the name: any relation,
-- or a type that is not an array. An empty name stands for the schema itself.
SELECT coalesce(CASE WHEN t.name = '' THEN n.oid END,
                (SELECT oid FROM pg_class WHERE relname = t.name AND relnamespace = n.oid),
                (SELECT oid FROM pg_type WHERE typname = t.name AND typnamespace = n.oid AND typelem = 0))
FROM unnest($1::name[], $2::name[]) WITH ORDINALITY t(schema, name, place)
LEFT JOIN LATERAL (SELECT oid FROM pg_namespace WHERE nspname = t.schema OFFSET 0) n ON true
ORDER BY place
