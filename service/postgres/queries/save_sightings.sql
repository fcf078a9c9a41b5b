-- Stores sightings, and merges each with the stored one as MergeSighting() in core/database/sighting.cc
-- does. The names of the quarantine schemas start with $20. If $21 is true, the
-- tables have just been restored, and their sightings from the quarantine are replaced too.
INSERT INTO tablegc.sightings AS s (relid, row_type, schema_name, table_name, first_seen, idle_since, usage_count,
                                    usage_epoch, usage_dumps, renamed, used, usage_writes, catalog, usage_deletes,
                                    usage_index_scans, usage_rows_read, usage_calls, usage_polls, used_at)
SELECT unnest($1::oid[]), unnest($2::oid[]), unnest($3::name[]), unnest($4::name[]), unnest($5::timestamptz[]),
       unnest($6::timestamptz[]), unnest($7::bigint[]), unnest($8::bigint[]), unnest($9::bigint[]),
       unnest($10::boolean[]), unnest($11::boolean[]), unnest($12::bigint[]), unnest($13::oid[]),
       unnest($14::bigint[]), unnest($15::bigint[]), unnest($16::bigint[]), unnest($17::bigint[]),
       unnest($18::bigint[]), unnest($19::timestamptz[])
ON CONFLICT (relid, catalog) DO UPDATE
SET (row_type, schema_name, table_name, first_seen, usage_count, usage_epoch, usage_dumps, usage_writes,
     usage_deletes, usage_index_scans, usage_rows_read, usage_calls, usage_polls, renamed)
  = (excluded.row_type, excluded.schema_name, excluded.table_name, excluded.first_seen,
     excluded.usage_count, excluded.usage_epoch, excluded.usage_dumps, excluded.usage_writes,
     excluded.usage_deletes, excluded.usage_index_scans, excluded.usage_rows_read, excluded.usage_calls,
     excluded.usage_polls, excluded.renamed),
    (used, used_at, idle_since, idle_xid, oldest_xid)
  = (SELECT excluded.used OR same AND s.used,
            greatest(excluded.used_at, CASE WHEN same THEN s.used_at END),
            CASE WHEN same AND no_later THEN s.idle_since ELSE excluded.idle_since END,
            -- In quarantine, every row written since the move counts as use. So idle_xid stays as
            -- it is there, even when the idle time starts again.
            CASE WHEN same AND (no_later OR starts_with(s.schema_name, $20)) THEN s.idle_xid
                 ELSE excluded.idle_xid END,
            CASE WHEN same THEN s.oldest_xid ELSE excluded.oldest_xid END
     FROM (SELECT (s.row_type, s.schema_name, s.table_name)
                  = (excluded.row_type, excluded.schema_name, excluded.table_name),
                  excluded.idle_since <= s.idle_since) t(same, no_later))
WHERE CASE WHEN $21::boolean OR s.row_type <> excluded.row_type OR NOT starts_with(s.schema_name, $20) THEN true
           WHEN s.schema_name <> excluded.schema_name THEN starts_with(excluded.schema_name, $20)
           ELSE s.first_seen = excluded.first_seen END
