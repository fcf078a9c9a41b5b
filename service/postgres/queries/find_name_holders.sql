-- For each name, returns the object that would prevent a table from taking the name: any relation,
-- or a type that is not an array. An empty name stands for the schema itself. A signpost does not
-- count, because a restore drops it.
SELECT CASE WHEN t.name = '' THEN n.oid
            WHEN (SELECT true FROM pg_trigger WHERE tgrelid = c.oid AND tgname = 'tablegc_signpost') THEN NULL
            ELSE coalesce(c.oid, (SELECT oid FROM pg_type WHERE typname = t.name AND typnamespace = n.oid AND typelem = 0)) END
FROM unnest($1::name[], $2::name[]) WITH ORDINALITY t(schema, name, place)
LEFT JOIN LATERAL (SELECT oid FROM pg_namespace WHERE nspname = t.schema OFFSET 0) n ON true
LEFT JOIN LATERAL (SELECT oid FROM pg_class WHERE relname = t.name AND relnamespace = n.oid OFFSET 0) c ON true
ORDER BY place
