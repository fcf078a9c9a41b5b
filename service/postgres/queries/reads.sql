-- Those of the tables $1 that have been scanned, and when last. Building an index is a scan too, and
-- does not count. The caller puts in the function for the time, which is new in version 16.
SELECT t, date_part('epoch', max(LAST_SCAN(relation)))
FROM (SELECT t, t, 0 FROM unnest($1::oid[]) t
      UNION ALL
      SELECT indrelid, indexrelid, 1 FROM pg_index WHERE indrelid = ANY (ARRAY(SELECT unnest($1::oid[])))
     ) r(t, relation, built)
GROUP BY t HAVING sum(pg_stat_get_numscans(relation) - built) > 0
