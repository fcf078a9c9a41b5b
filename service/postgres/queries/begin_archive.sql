-- Records a new archive at place $1, and returns its id. The parameters from $6 on describe the
-- objects in the archive.
WITH archive AS (
  INSERT INTO tablegc.archives (state, place, rule, instance, keep_for, part_of, owner_database, owner_server)
  VALUES ('writing', $1, $2, $3, $4, nullif($5::bigint, 0), tablegc.this_database(), tablegc.this_server())
  RETURNING id
), contents AS (
  INSERT INTO tablegc.archived (
    archive, definition, refers_to, id, row_type, kind, moved_to, moved_as, schema_name, table_name, owner, run_id, root,
    root_schema, root_name, bytes, usage_count, usage_epoch, usage_writes, usage_index_scans, parent,
    parent_schema, parent_name, parent_bound)
  SELECT archive.id, tablegc.definition(t.id),
         -- The relations that the object refers to through a key, a policy, a rule or a view's
         -- query.
         (SELECT jsonb_agg(DISTINCT jsonb_build_array(c.oid::bigint, n.nspname, c.relname))
          FROM (SELECT classid, objid FROM pg_depend
                WHERE t.id >> 32 = 0 AND refclassid = 'pg_class'::regclass AND refobjid = (t.id & 4294967295)::oid
                  AND deptype IN ('a', 'i') AND classid NOT IN ('pg_class'::regclass, 'pg_type'::regclass) OFFSET 0) part,
               LATERAL (SELECT refclassid, refobjid FROM pg_depend WHERE classid = part.classid AND objid = part.objid OFFSET 0) d,
               LATERAL (SELECT oid, relname, relnamespace, relkind FROM pg_class
                        WHERE d.refclassid = 'pg_class'::regclass AND oid = d.refobjid OFFSET 0) c,
               LATERAL (SELECT nspname FROM pg_namespace WHERE oid = c.relnamespace OFFSET 0) n
          WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT starts_with(n.nspname, 'tablegc_quarantine_')),
         t.*
  FROM archive,
       unnest($6::bigint[], $7::oid[], $8::text[], $9::name[], $10::name[], $11::name[], $12::name[],
              $13::name[], $14::bigint[], $15::bigint[], $16::name[], $17::name[], $18::bigint[],
              $19::bigint[], $20::bigint[], $21::bigint[], $22::bigint[], $23::bigint[], $24::name[],
              $25::name[], $26::text[]) t(id)
)
TABLE archive
