-- Adds the scans that this session has made since own_scans.sql returned ($1, $2, $3) to the latest
-- archive record of each table, so that those scans do not count as use.
UPDATE tablegc.archived m
SET usage_count = usage_count + now.scans, usage_index_scans = usage_index_scans + now.index_scans
FROM (SELECT t.oid, pg_stat_get_xact_numscans(t.oid) + i.scans - t.scans AS scans, i.scans - t.index_scans AS index_scans
      FROM unnest($1::oid[], $2::bigint[], $3::bigint[]) t(oid, scans, index_scans),
           LATERAL (SELECT coalesce(sum(pg_stat_get_xact_numscans(indexrelid)), 0) AS scans FROM pg_index WHERE indrelid = t.oid) i) now
WHERE now.scans > 0 AND m.id = now.oid::bigint AND m.archive = (SELECT max(archive) FROM tablegc.archived WHERE id = m.id)
