INSERT INTO tablegc.marks (kind, bound_home, relid, bound_relid, row_type, seen_schema, seen_name,
                           schema_name, table_name, owner, ends_at, ttl, action, keep_for, released,
                           caller, take_along, taken_by, parent)
SELECT 'lease', CASE row_type WHEN 0 THEN tablegc.schema_home() ELSE 'tablegc.marks'::regclass::oid END,
       CASE row_type WHEN 0 THEN 0 ELSE relid END, relid, row_type, seen_schema, seen_name,
       schema_name, table_name, owner, ends_at, ttl, action, keep_for, released, caller,
       take_along::text[], taken_by, parent
FROM unnest($1::oid[], $2::oid[], $3::name[], $4::name[], $5::name[], $6::name[], $7::text[],
            $8::timestamptz[], $9::interval[], $10::text[], $11::interval[], $12::boolean[],
            $13::text[], $14::text[], $15::text[], $16::oid[])
     m(relid, row_type, seen_schema, seen_name, schema_name, table_name, owner, ends_at, ttl, action,
       keep_for, released, caller, take_along, taken_by, parent)
ON CONFLICT (relid, kind, bound_relid) DO UPDATE
SET (bound_home, row_type, seen_schema, seen_name, schema_name, table_name, owner, ends_at, ttl,
     action, keep_for, released, caller, take_along, taken_by, parent)
  = (excluded.bound_home, excluded.row_type, excluded.seen_schema, excluded.seen_name,
     excluded.schema_name, excluded.table_name, excluded.owner, excluded.ends_at, excluded.ttl,
     excluded.action, excluded.keep_for, excluded.released, excluded.caller, excluded.take_along,
     excluded.taken_by, excluded.parent)
