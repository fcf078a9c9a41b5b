INSERT INTO tablegc.marks AS old (
  kind, bound_home, relid, bound_relid, row_type, seen_schema, seen_name, schema_name, table_name, moved_to,
  run_id, since, keep_for, released, stage, action, reason, source, unit_size, caller, alone, refusal,
  new_schema, new_name, parent, parent_schema, parent_name, parent_bound, lost, archive_to, archived_by,
  taken_by, unless_in, flag, flag_lifted, archive_waived)
SELECT 'quarantine', CASE row_type WHEN 0 THEN tablegc.schema_home() ELSE 'tablegc.marks'::regclass::oid END,
       CASE row_type WHEN 0 THEN 0 ELSE relid END, m.*
FROM unnest($1::oid[], $2::oid[], $3::name[], $4::name[], $5::name[], $6::name[], $7::name[], $8::bigint[],
            $9::timestamptz[], $10::interval[], $11::boolean[], $12::text[], $13::text[], $14::text[],
            $15::text[], $16::bigint[], $17::text[], $18::boolean[], $19::text[], $20::name[], $21::name[],
            $22::oid[], $23::name[], $24::name[], $25::text[], $26::bigint[], $27::text[], $28::text[],
            $29::text[], $30::text[], $31::text[], $32::boolean[], $33::boolean[]) m(relid, row_type)
ON CONFLICT (relid, kind, bound_relid) DO UPDATE
SET (bound_home, row_type, seen_schema, seen_name, schema_name, table_name, moved_to, run_id, since, released,
     stage, action, reason, source, unit_size, caller, alone, refusal, new_schema, new_name, parent,
     parent_schema, parent_name, parent_bound, lost, taken_by, flag_lifted, archive_waived)
  = (excluded.bound_home, excluded.row_type, excluded.seen_schema, excluded.seen_name, excluded.schema_name,
     excluded.table_name, excluded.moved_to, excluded.run_id, excluded.since, excluded.released,
     excluded.stage, excluded.action, excluded.reason, excluded.source, excluded.unit_size, excluded.caller,
     excluded.alone, excluded.refusal, excluded.new_schema, excluded.new_name, excluded.parent,
     excluded.parent_schema, excluded.parent_name, excluded.parent_bound, excluded.lost, excluded.taken_by,
     excluded.flag_lifted, excluded.archive_waived),
    -- During one quarantine, only tighten_quarantines.sql may change these columns. It may have
    -- changed them since the caller read the mark, so the stored values are kept.
    (keep_for, archive_to, archived_by, unless_in, flag)
  = (SELECT old.keep_for, old.archive_to, old.archived_by, old.unless_in, old.flag
     WHERE (old.row_type, old.since) = (excluded.row_type, excluded.since)
     UNION ALL
     SELECT excluded.keep_for, excluded.archive_to, excluded.archived_by, excluded.unless_in, excluded.flag
     WHERE (old.row_type, old.since) <> (excluded.row_type, excluded.since))
