-- Returns the sightings in the spans from $1 to $2. The usual values are returned as null, which is
-- faster to send and to read.
SELECT (catalog::bigint << 32) + relid::bigint, row_type, schema_name, table_name,
       date_part('epoch', first_seen), date_part('epoch', nullif(idle_since, first_seen)),
       nullif(renamed, false), nullif(used, false), date_part('epoch', used_at),
       usage_count, usage_epoch, usage_dumps, usage_writes, usage_deletes, usage_index_scans, usage_rows_read,
       usage_calls, usage_polls
FROM unnest($1::oid[], $2::oid[]) spans(low, high),
     LATERAL (SELECT * FROM tablegc.sightings WHERE relid BETWEEN low AND high OFFSET 0) s
