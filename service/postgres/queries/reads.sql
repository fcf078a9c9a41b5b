-- Returns the tables among $1 that have been scanned, with the time of the last scan. Building an
-- index is counted as a scan too, so one scan is subtracted for each index. The caller fills in the
-- function for the time, which exists only from version 16 on.
SELECT t, date_part('epoch', max(LAST_SCAN(relation)))
FROM (SELECT t, t, 0 FROM unnest($1::oid[]) t
      UNION ALL
      SELECT indrelid, indexrelid, 1 FROM pg_index WHERE indrelid = ANY (ARRAY(SELECT unnest($1::oid[])))
     ) r(t, relation, built)
GROUP BY t HAVING sum(pg_stat_get_numscans(relation) - built) > 0
