-- For each of the names ($1, $2), returns whether an object has the name, whether an archive has
-- objects from that schema, and where the object has moved. A name with an empty second part stands
-- for the schema. A signpost does not count as an object.
WITH quarantines AS MATERIALIZED (
  SELECT DISTINCT ON (schema_name, moved_to) schema_name, moved_to, since FROM tablegc.marks
  WHERE kind = 'quarantine' AND moved_to <> schema_name
),
places AS MATERIALIZED (
  SELECT n.place, n.name, s.schema_name, s.since
  FROM unnest($1::name[], $2::name[]) WITH ORDINALITY n(schema_name, name, place),
       LATERAL (SELECT n.schema_name, NULL::timestamptz
                UNION ALL SELECT moved_to, since FROM quarantines WHERE schema_name = n.schema_name) s(schema_name, since)
),
found AS MATERIALIZED (
  SELECT DISTINCT ON (place) p.* FROM places p, LATERAL (SELECT oid FROM pg_namespace WHERE nspname = p.schema_name OFFSET 0) s
  WHERE name = '' OR coalesce(
    (SELECT (SELECT true FROM pg_trigger WHERE tgrelid = pg_class.oid AND tgname = 'tablegc_signpost') IS NULL
     FROM pg_class WHERE relname = name AND relnamespace = s.oid),
    (SELECT true FROM pg_type WHERE typname = name AND typnamespace = s.oid),
    (SELECT true FROM pg_proc WHERE proname = name AND pronamespace = s.oid LIMIT 1),
    (SELECT true FROM pg_collation WHERE collname = name AND collnamespace = s.oid LIMIT 1),
    (SELECT true FROM pg_ts_config WHERE cfgname = name AND cfgnamespace = s.oid),
    (SELECT true FROM pg_opclass WHERE opcname = name AND opcnamespace = s.oid LIMIT 1))
  ORDER BY place, since DESC NULLS FIRST
)
SELECT f.place IS NOT NULL AND f.since IS NULL,
       coalesce((SELECT true FROM tablegc.archived WHERE moved_to = n.schema_name LIMIT 1),
                (SELECT true FROM tablegc.archived WHERE schema_name = n.schema_name LIMIT 1)),
       CASE WHEN f.since IS NOT NULL THEN f.schema_name ELSE back.schema_name END,
       CASE WHEN back.moved_as = n.name THEN back.table_name ELSE n.name END
FROM unnest($1::name[], $2::name[]) WITH ORDINALITY n(schema_name, name, place)
LEFT JOIN found f USING (place)
-- A sequence, an index or a member of a whole schema has no row of its own in tablegc.returned. It
-- is assumed to have moved with another object from the same quarantine schema, preferably an
-- object whose name its own name starts with.
LEFT JOIN LATERAL (SELECT * FROM tablegc.returned WHERE moved_to = n.schema_name
                   ORDER BY starts_with(n.name, moved_as) DESC, length(moved_as) DESC LIMIT 1) back ON true
ORDER BY place
