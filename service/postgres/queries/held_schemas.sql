-- Returns the present and the earlier names of the schemas that are held.
SELECT name
FROM tablegc.marks h,
     unnest(ARRAY[h.seen_schema, h.schema_name, (SELECT nspname FROM pg_namespace WHERE oid = h.bound_relid)]) name
WHERE h.relid = 0 AND h.kind = 'hold' AND name IS NOT NULL AND (h.ends_at <= now()) IS NOT TRUE
