-- Returns a Profile for each table and materialized view in the spans from $1 to $2. The caller
-- fills in the function that gives a file's time, or null if our role may not call it.
--
-- Two things can date the last write. An ANALYZE does so if no row has changed since. The times of
-- a logged table's files do so too, except that they lack the writes since the last checkpoint. So
-- the files do not count if the counters show a later write.
WITH start(counted_since) AS MATERIALIZED (
  SELECT greatest(pg_stat_get_db_stat_reset_time(oid), (pg_stat_get_archiver()).stats_reset)
  FROM pg_database WHERE datname = current_database()
)
SELECT c.oid, a.hash, a.count, i.count, k.count, i.has_key, a.of_airbyte,
       c.relowner = ANY (ARRAY(SELECT oid FROM pg_roles WHERE NOT rolcanlogin OR rolvaliduntil < now() OR rolconnlimit = 0)),
       c.reltuples > 0 OR c.relpages > 0 OR pg_stat_get_live_tuples(c.oid) > 0,
       date_part('epoch', least(
         CASE WHEN NOT c.changed THEN c.analyzed END,
         CASE WHEN f.time >= (SELECT counted_since FROM start) AND (c.changed AND c.analyzed > f.time) IS NOT TRUE
              THEN f.time END))
FROM unnest($1::oid[], $2::oid[]) s(low, high),
     LATERAL (SELECT oid, relowner, reltuples, relpages, relhasindex, relhastriggers, relpersistence,
                     pg_stat_get_mod_since_analyze(oid) > 0 AS changed,
                     greatest(pg_stat_get_last_analyze_time(oid), pg_stat_get_last_autoanalyze_time(oid)) AS analyzed
              FROM pg_class WHERE oid BETWEEN low AND high AND relkind IN ('r', 'p', 'm') OFFSET 0) c,
     LATERAL (SELECT sum(hashtext(attname::text) # hashoid(atttypid)) AS hash, count(*),
                     bool_or(attname = '_airbyte_raw_id') AS of_airbyte
              FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) a,
     LATERAL (SELECT count(*), bool_or(indisunique) AS has_key FROM pg_index WHERE c.relhasindex AND indrelid = c.oid) i,
     LATERAL (SELECT count(*) FROM pg_constraint WHERE c.relhastriggers AND conrelid = c.oid AND contype = 'f') k,
     -- A table has one file for each gigabyte.
     LATERAL (SELECT CASE WHEN c.relpersistence = 'p'
                               AND pg_stat_get_tuples_inserted(c.oid) + pg_stat_get_tuples_updated(c.oid)
                                   + pg_stat_get_tuples_deleted(c.oid) > 0
                          THEN (SELECT max(TIME_OF_SEGMENT) + interval '1 s'
                                FROM (SELECT pg_relation_filepath(c.oid) || CASE n WHEN 0 THEN '' ELSE '.' || n END
                                      FROM generate_series(0, c.relpages / 131072 + 2) n) g(segment)) END OFFSET 0) f(time)
