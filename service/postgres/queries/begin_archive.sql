-- Records a new archive at place $1, with the objects $6 and so on. Returns its id.
WITH archive AS (
  INSERT INTO tablegc.archives (state, place, rule, instance, keep_for, part_of, owner_database, owner_server)
  VALUES ('writing', $1, $2, $3, $4, nullif($5::bigint, 0), tablegc.this_database(), tablegc.this_server())
  RETURNING id
), contents AS (
  INSERT INTO tablegc.archived (
    archive, definition, id, row_type, kind, moved_to, moved_as, schema_name, table_name, owner, run_id, root,
    root_schema, root_name, bytes, usage_count, usage_epoch, usage_writes, usage_index_scans, parent,
    parent_schema, parent_name, parent_bound)
  SELECT archive.id, tablegc.definition(t.id), t.*
  FROM archive,
       unnest($6::bigint[], $7::oid[], $8::text[], $9::name[], $10::name[], $11::name[], $12::name[],
              $13::name[], $14::bigint[], $15::bigint[], $16::name[], $17::name[], $18::bigint[],
              $19::bigint[], $20::bigint[], $21::bigint[], $22::bigint[], $23::bigint[], $24::name[],
              $25::name[], $26::text[]) t(id)
)
TABLE archive
