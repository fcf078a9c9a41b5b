-- The arrays are unnested in the select list. In FROM, the server would first copy each array to a
-- table of its own.
INSERT INTO tablegc.ledger (event, relid, schema_name, table_name, run_id, caller, reason, source, bytes,
                            root, root_schema, root_name, root_run, kind,
                            rule_text, evidence, dated_at, idle_since, leased_by, approved, note, owner)
SELECT unnest($1::text[]), unnest($2::oid[]), unnest($3::text[]), unnest($4::text[]),
       unnest($5::bigint[]), unnest($6::text[]), unnest($7::text[]), unnest($8::text[]),
       unnest($9::bigint[]), unnest($10::oid[]), unnest($11::text[]), unnest($12::text[]),
       unnest($13::bigint[]), unnest($14::text[]), unnest($15::text[]), unnest($16::text[]),
       unnest($17::timestamptz[]), unnest($18::timestamptz[]), unnest($19::text[]), unnest($20::boolean[]),
       unnest($21::text[]), unnest($22::text[])
