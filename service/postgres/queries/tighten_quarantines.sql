-- The time and the schema distinguish this quarantine from a later quarantine of the same table.
-- The mark of a schema has 0 for relid. A mark that a batch or a caller has locked is left for the
-- next survey.
UPDATE tablegc.marks m
SET keep_for = greatest(m.keep_for, t.keep_for),
    archive_to = coalesce(nullif(t.archive_to, ''), m.archive_to),
    archived_by = coalesce(nullif(t.archived_by, ''), m.archived_by),
    unless_in = coalesce(nullif(m.unless_in, ''), t.unless_in),
    flag = coalesce(nullif(m.flag, ''), t.flag)
FROM (SELECT own.relid, own.bound_relid, t.keep_for, t.archive_to, t.archived_by, t.unless_in, t.flag
      FROM unnest($1::oid[], $2::name[], $3::timestamptz[], $4::interval[], $5::text[], $6::text[], $7::text[],
                  $8::text[]) t(relid, moved_to, since, keep_for, archive_to, archived_by, unless_in, flag)
      JOIN tablegc.marks own
        ON (own.relid::oid, own.kind, own.moved_to, own.since) = (t.relid, 'quarantine', t.moved_to, t.since)
      FOR UPDATE OF own SKIP LOCKED) t
WHERE (m.relid, m.kind, m.bound_relid) = (t.relid, 'quarantine', t.bound_relid)
