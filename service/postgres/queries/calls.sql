-- Returns this node's counts for the sequences and functions $2 of the catalogs $1. usage.sql
-- explains the counts of a sequence. The server counts a function's calls only with
-- track_functions.
SELECT (t.catalog::bigint << 32) + t.oid::bigint,
       CASE WHEN is_sequence THEN pg_stat_get_blocks_fetched(t.oid) - pg_stat_get_numscans(t.oid)
            ELSE pg_stat_get_function_calls(t.oid) END,
       CASE WHEN is_sequence THEN pg_stat_get_blocks_fetched(untouched) - pg_stat_get_numscans(untouched) END
FROM unnest($1::oid[], $2::oid[]) t(catalog, oid), to_regclass('tablegc.untouched') untouched,
     LATERAL (SELECT t.catalog = 'pg_class'::regclass) k(is_sequence)
WHERE is_sequence OR t.catalog = 'pg_proc'::regclass
