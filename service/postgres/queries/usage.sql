-- Returns this node's counters for the tables $1. There are no rows if some role has track_counts
-- turned off, since the counters then prove nothing. The caller fills in the function for
-- LAST_SCAN, which exists only from version 16 on.
--
-- nextval() reads a sequence's one page and counts no scan. Reading the sequence as a table counts
-- both a page and a scan, so pages minus scans is the use of the sequence. The archiver's reset
-- time changes when a crash discards the statistics. A promoted standby has not counted what
-- happened on its primary, so its counters start with the last transaction that it replayed.
WITH node AS MATERIALIZED (
  SELECT hashtext(concat(reset, crash)) AS epoch, greatest(reset, crash, CASE WHEN NOT pg_is_in_recovery() THEN pg_last_xact_replay_timestamp() END) AS counted_since,
         coalesce(pg_stat_get_numscans(gate), 0) AS dumps, LAST_SCAN(gate) AS last_dump,
         coalesce(pg_stat_get_blocks_fetched(untouched) - pg_stat_get_numscans(untouched), 0) AS polls
  FROM pg_database d,
       LATERAL (SELECT pg_stat_get_db_stat_reset_time(d.oid), (pg_stat_get_archiver()).stats_reset,
                       to_regclass('tablegc.gate'), to_regclass('tablegc.untouched')) s(reset, crash, gate, untouched)
  WHERE datname = current_database() AND current_setting('track_counts')::boolean
    AND NOT EXISTS (SELECT FROM pg_db_role_setting, unnest(setconfig) setting
                    WHERE setdatabase IN (0, d.oid) AND setting ~* '^track_counts=(of|f|n|0)')
)
SELECT c.oid, c.scans + i.scans + c.writes, c.relfilenode::bigint + node.epoch, node.dumps, c.writes, c.deletes,
       i.scans, c.rows_read, s.calls, s.sequences * node.polls,
       date_part('epoch', LAST_SCAN(c.oid)), date_part('epoch', i.last_scan), date_part('epoch', node.last_dump),
       date_part('epoch', c.autoanalyzed), date_part('epoch', node.counted_since),
       -- The time since which the table has been neither read nor written. The last write can be
       -- dated only if there has been no write at all, or none since an ANALYZE. Every row that was
       -- read, and every value taken from a sequence, must also be explained by a scan or a write
       -- that has a time.
       CASE WHEN KEEPS_TIMES AND c.rows_read <= c.scans * greatest(c.live, c.reltuples)
                 AND coalesce(s.calls, 0) <= c.writes + s.sequences * (node.polls + 1)
                 AND (c.writes = 0 OR pg_stat_get_mod_since_analyze(c.oid) = 0 AND c.analyzed IS NOT NULL)
            THEN date_part('epoch', greatest(node.counted_since, LAST_SCAN(c.oid), i.last_scan,
                                             CASE WHEN c.writes > 0 THEN c.analyzed END)) END,
       nullif(c.live, 0), nullif(greatest(c.reltuples, 0), 0),
       c.relkind = 'r', c.relkind = 'r' AND c.relpersistence = 'p'
FROM node,
     LATERAL (SELECT oid, relfilenode, relkind, relpersistence, reltuples, relhasindex, relnatts,
                     pg_stat_get_numscans(oid) AS scans, pg_stat_get_tuples_returned(oid) AS rows_read,
                     pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_updated(oid)
                       + pg_stat_get_tuples_deleted(oid) AS writes,
                     pg_stat_get_tuples_deleted(oid) AS deletes, pg_stat_get_live_tuples(oid) AS live,
                     pg_stat_get_last_autoanalyze_time(oid) AS autoanalyzed,
                     greatest(pg_stat_get_last_analyze_time(oid), pg_stat_get_last_autoanalyze_time(oid)) AS analyzed
              FROM pg_class WHERE oid = ANY (ARRAY(SELECT unnest($1::oid[]))) OFFSET 0) c,
     LATERAL (SELECT coalesce(sum(pg_stat_get_numscans(indexrelid)), 0) AS scans, max(LAST_SCAN(indexrelid)) AS last_scan
              FROM pg_index WHERE c.relhasindex AND indrelid = c.oid) i,
     -- The use of the table's own sequences. Among relations, only a sequence or an index depends
     -- on a column.
     LATERAL (SELECT sum(pg_stat_get_blocks_fetched(objid) - pg_stat_get_numscans(objid)) AS calls, count(*) AS sequences
              FROM (SELECT classid, objid FROM pg_depend
                    WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid AND refobjsubid > 0 OFFSET 0) d
              WHERE classid = 'pg_class'::regclass AND (SELECT true FROM pg_sequence WHERE seqrelid = d.objid)) s
