INSERT INTO tablegc.marks AS old (kind, bound_home, relid, bound_relid, row_type, seen_schema, seen_name,
                                  since, caller, note, lost, run_id, ends_at, source)
SELECT 'hold', CASE row_type WHEN 0 THEN tablegc.schema_home() ELSE 'tablegc.marks'::regclass::oid END,
       CASE row_type WHEN 0 THEN 0 ELSE relid END, m.*
FROM unnest($1::oid[], $2::oid[], $3::name[], $4::name[], $5::timestamptz[], $6::text[], $7::text[],
            $8::bigint[], $9::bigint[], $10::timestamptz[], $11::text[]) m(relid, row_type)
ON CONFLICT (relid, kind, bound_relid) DO UPDATE
SET (bound_home, row_type, seen_schema, seen_name, since, caller, note, lost, run_id, source, taken_by)
  = (excluded.bound_home, excluded.row_type, excluded.seen_schema, excluded.seen_name,
     excluded.since, excluded.caller, excluded.note, excluded.lost, excluded.run_id, excluded.source, NULL),
    -- Someone may have placed a longer hold since the caller read the mark. Null is for ever.
    ends_at = CASE WHEN old.row_type = excluded.row_type AND coalesce(old.ends_at, 'infinity') > excluded.ends_at
                   THEN old.ends_at ELSE excluded.ends_at END
