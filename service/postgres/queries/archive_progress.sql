-- For each of the objects $1, returns the latest attempt to archive it, if that attempt included
-- the object in the schema where it is now. An archive that another database owns does not count as
-- complete, since that database may delete the file.
SELECT t.id, a.state = 'complete' AND m.definition IS NOT DISTINCT FROM tablegc.definition(t.id)
             AND coalesce(a.owner_database = (SELECT tablegc.this_database()), true),
       usage_count, usage_epoch, usage_writes, usage_index_scans, coalesce(failure, a.error), a.id,
       coalesce(a.part_of, a.id), proven, fingerprint, date_part('epoch', coalesce(retry_at, '-infinity'))
FROM unnest($1::bigint[]) t(id),
     LATERAL (SELECT * FROM tablegc.archived WHERE id = t.id ORDER BY archive DESC LIMIT 1) m,
     LATERAL (SELECT * FROM tablegc.archives WHERE id = m.archive OFFSET 0) a
WHERE m.moved_to = CASE t.id >> 32
  WHEN 0 THEN (SELECT nspname FROM pg_namespace
               WHERE oid = (SELECT relnamespace FROM pg_class WHERE oid = (t.id & 4294967295)::oid))
  WHEN 2615 THEN (SELECT nspname FROM pg_namespace WHERE oid = (t.id & 4294967295)::oid)
  ELSE m.moved_to END
