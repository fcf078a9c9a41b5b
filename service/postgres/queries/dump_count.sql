-- Returns how often pg_dump has run on this node since the counters started, and when last. Each
-- dump scans these two catalogs once, and hardly anything else does. The caller fills in the
-- function for LAST_SCAN.
SELECT min(pg_stat_get_numscans(catalog)), date_part('epoch', min(LAST_SCAN(catalog)))
FROM unnest('{pg_ts_parser, pg_ts_template}'::regclass[]) catalog
