-- Deletes the marks of objects that no longer exist. Marks that came through a restore of the
-- database are bound to the new OIDs of their objects.
SELECT tablegc.bind_schema_marks();

DELETE FROM tablegc.marks m
WHERE relid = 0 AND (SELECT true FROM pg_namespace WHERE oid = m.bound_relid) IS NULL;

-- If a held schema is renamed, the hold remembers the first name, because the marks of tables in
-- quarantine still have that name as their origin.
UPDATE tablegc.marks m SET seen_schema = n.nspname, schema_name = coalesce(m.schema_name, m.seen_schema)
FROM pg_namespace n WHERE m.relid = 0 AND n.oid = m.bound_relid AND n.nspname <> m.seen_schema;

DELETE FROM tablegc.marks m
WHERE relid <> 0 AND (
      (SELECT reltype FROM pg_class WHERE oid = m.relid) IS DISTINCT FROM m.row_type
   OR m.bound_home <> 'tablegc.marks'::regclass
      AND NOT EXISTS (SELECT FROM tablegc.valid_marks v
                      WHERE (v.relid, v.kind, v.bound_relid) = (m.relid, m.kind, m.bound_relid))
   OR m.bound_relid = m.relid
      AND EXISTS (SELECT FROM tablegc.marks moved
                  WHERE (moved.relid, moved.kind) = (m.relid, m.kind) AND moved.bound_relid <> m.relid));

UPDATE tablegc.marks m
SET bound_relid = m.relid, bound_home = 'tablegc.marks'::regclass,
    seen_schema = now.nspname, seen_name = now.relname,
    table_name = CASE WHEN now.in_doubt AND m.kind = 'lease' THEN '' ELSE m.table_name END
FROM (SELECT v.relid, v.kind, v.in_doubt, c.nspname, c.relname
      FROM tablegc.valid_marks v,
           LATERAL (SELECT relname, (SELECT nspname FROM pg_namespace WHERE oid = relnamespace)
                    FROM pg_class WHERE oid = v.relid OFFSET 0) c
      WHERE (v.bound_relid, v.bound_home, v.seen_schema, v.seen_name)
            <> (v.relid, 'tablegc.marks'::regclass, c.nspname, c.relname)
      OFFSET 0) now
WHERE (m.relid, m.kind) = (now.relid, now.kind);

-- A hold stops protecting its object as soon as it expires. Here the hold is deleted, and its expiry
-- is recorded in the ledger.
WITH expired AS (DELETE FROM tablegc.marks m WHERE kind = 'hold' AND ends_at <= now() RETURNING m)
SELECT tablegc.record_mark('unheld', m, 'tablegc', 'the hold expired at ' || tablegc.in_utc((m).ends_at)) FROM expired;

DELETE FROM tablegc.notices n
WHERE CASE WHEN id >> 32 = 0 THEN (SELECT true FROM pg_class WHERE oid = (n.id & 4294967295)::oid)
           ELSE (SELECT true FROM pg_namespace WHERE oid = (n.id & 4294967295)::oid) END IS NULL;

DELETE FROM tablegc.heartbeats h
WHERE ends_at < now() AND NOT EXISTS (SELECT FROM tablegc.marks WHERE kind = 'lease' AND owner = h.owner);

-- The old name of a dropped statistics object is needed for as long as an archive may have it.
DELETE FROM tablegc.moved_statistics m
WHERE (SELECT true FROM pg_statistic_ext
       WHERE stxname = m.moved_as
         AND stxnamespace = (SELECT oid FROM pg_namespace WHERE nspname = m.moved_to)) IS NULL
  AND (SELECT true FROM tablegc.archived WHERE moved_to = m.moved_to LIMIT 1) IS NULL;
