-- Marks the latest archive of each of the objects $1 as outdated. The next dump will contain every
-- row that has been committed by now, so idle_xid advances and those rows no longer count as new.
WITH outdated AS (
  UPDATE tablegc.archived m SET definition = 'outdated'
  WHERE id = ANY ($1::bigint[]) AND archive = (SELECT max(archive) FROM tablegc.archived WHERE id = m.id)
)
UPDATE tablegc.sightings SET idle_xid = greatest(idle_xid, pg_snapshot_xmin(pg_current_snapshot()))
WHERE catalog = 0 AND relid IN (SELECT id::oid FROM unnest($1::bigint[]) id WHERE id >> 32 = 0)
