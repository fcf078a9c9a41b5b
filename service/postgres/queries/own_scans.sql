-- The scans of the tables $1, and of their indexes, that this session has not reported yet. They come as
-- three arrays: the tables, all scans, and the index scans among them.
SELECT array_agg(t.oid), array_agg(pg_stat_get_xact_numscans(t.oid) + i.scans), array_agg(i.scans)
FROM unnest($1::oid[]) t(oid),
     LATERAL (SELECT coalesce(sum(pg_stat_get_xact_numscans(indexrelid)), 0) AS scans FROM pg_index WHERE indrelid = t.oid) i
