-- The marks of a schema that has not been migrated, with today's columns.
SELECT relid, kind, row_type, in_doubt, schema_name, table_name, note, ttl, keep_for, released, run_id,
       parent, parent_schema, parent_name, parent_bound,
       at AS since, at AS ends_at, holder AS owner, holder AS moved_to,
       CASE kind WHEN 'hold' THEN holder ELSE note END AS caller,
       CASE kind WHEN 'lease' THEN nullif(action, 'drop') ELSE 'quarantine' END AS action,
       'quarantined' AS stage, 'rule' AS reason, NULL AS source, NULL AS take_along, NULL AS unit_size,
       NULL AS lost, NULL AS alone, NULL AS refusal, NULL AS new_schema, NULL AS new_name,
       NULL AS archive_to, NULL AS archived_by, NULL AS taken_by
FROM tablegc.valid_marks
