-- Measures the tables $1. That opens each one, so among many only those with signs of data are
-- measured, and the largest first. Exclusively locked ones keep their estimate.
SELECT oid, pg_total_relation_size(oid) / current_setting('block_size')::int
FROM (SELECT oid FROM pg_class
      WHERE oid = ANY (ARRAY(SELECT unnest($1::oid[]))) AND relkind = 'r'
        AND (cardinality($1::oid[]) <= 500 OR relpages > 0 OR pg_stat_get_tuples_inserted(oid) > 0)
        AND oid NOT IN (SELECT relation FROM pg_locks
                        WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL)
      ORDER BY greatest(reltuples, pg_stat_get_tuples_inserted(oid)) DESC
      LIMIT 10000) chosen
