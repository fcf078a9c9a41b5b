-- Deletes the sightings of objects that no longer exist, and clears the name in the sightings of
-- objects that have been renamed.
WITH outdated AS MATERIALIZED (
  SELECT s.relid, s.catalog, s.schema_name, c.name IS NULL AS gone
  FROM tablegc.sightings s
  LEFT JOIN LATERAL (
    SELECT name, (SELECT nspname FROM pg_namespace WHERE oid = schema)
    FROM (SELECT relname, relnamespace FROM pg_class WHERE s.catalog = 0 AND oid = s.relid
          UNION ALL
          (SELECT name, schema FROM objects WHERE s.catalog <> 0 AND catalog = s.catalog AND oid = s.relid)
          LIMIT 1) o(name, schema)
    OFFSET 0) c ON true
  WHERE c.name IS NULL OR s.schema_name <> '' AND (s.schema_name, s.table_name) <> (c.nspname, c.name)
), forgotten AS (
  DELETE FROM tablegc.sightings s USING outdated o WHERE o.gone AND (s.relid, s.catalog) = (o.relid, o.catalog)
)
-- A batch may be storing a sighting in quarantine for the same table just now. The comparison of
-- schema_name leaves that new sighting alone.
UPDATE tablegc.sightings s SET schema_name = ''
FROM outdated o WHERE NOT o.gone AND (s.relid, s.catalog, s.schema_name) = (o.relid, o.catalog, o.schema_name)
