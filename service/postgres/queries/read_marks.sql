SELECT id, row_type::oid, kind,
       -- The columns of a hold.
       date_part('epoch', since), caller, note, lost, run_id, date_part('epoch', ends_at), source,
       -- The columns of a lease.
       action, take_along, date_part('epoch', keep_for),
       CASE WHEN in_doubt OR table_name = '' AND relid::oid <> 0 THEN '' ELSE schema_name END, table_name, owner,
       date_part('epoch', CASE WHEN kind = 'lease' AND NOT released
                               THEN greatest(ends_at, (SELECT h.ends_at FROM tablegc.heartbeats h
                                                       WHERE h.owner = m.owner))
                               ELSE ends_at END),
       date_part('epoch', ttl), released, caller, taken_by, parent::oid,
       -- The columns of a quarantine.
       stage, action, reason, schema_name, table_name, moved_to, run_id, date_part('epoch', since),
       date_part('epoch', keep_for), released, source, unit_size, lost, caller, alone, refusal,
       archive_to, archived_by, taken_by,
       unless_in, flag, flag_lifted, archive_waived, new_schema, new_name, parent::oid, parent_schema, parent_name, parent_bound
FROM marks m
ORDER BY id, row_type
