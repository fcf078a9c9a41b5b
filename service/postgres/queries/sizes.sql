-- Measures the tables $3, which lie in the spans from $1 to $2, the largest first. Measuring a
-- table opens it, so unless $4 is true, only tables that show signs of data are measured. A table
-- that is locked exclusively is skipped, and keeps its estimate.
SELECT oid, pg_total_relation_size(oid) / current_setting('block_size')::int
FROM (SELECT oid
      FROM unnest($1::oid[], $2::oid[]) s(low, high),
           LATERAL (SELECT oid, reltuples FROM pg_class
                    WHERE oid BETWEEN low AND high AND relkind IN ('r', 'm')
                      AND ($4 OR relpages > 0
                           OR pg_stat_get_tuples_inserted(oid) > 0) OFFSET 0) c
      WHERE (oid IN (SELECT unnest($3::oid[]))) IS TRUE
        AND oid NOT IN (SELECT relation FROM pg_locks
                        WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL
                          AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
      ORDER BY greatest(reltuples, pg_stat_get_tuples_inserted(oid), 0) DESC
      LIMIT 10000) chosen
