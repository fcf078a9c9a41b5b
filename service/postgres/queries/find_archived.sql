-- Returns the members of archived units that are no longer in quarantine. The newest unit comes
-- first, and each root comes before its members. A unit matches by the names ($1, $2), which are
-- original names or names in quarantine, by the id $3, by the run $4, or if it has objects in or
-- from the schema $5. If $6 is true, units that have been restored are left out.
--
-- Units are told apart by their names in quarantine, since OIDs do not survive a dump of the
-- database.
WITH matches AS (
  SELECT m.* FROM unnest($1::name[], $2::name[]) n(schema_name, table_name),
       LATERAL (SELECT * FROM tablegc.archived WHERE (table_name, schema_name) = (n.table_name, n.schema_name)
                UNION ALL
                SELECT * FROM tablegc.archived WHERE (moved_to, moved_as) = (n.schema_name, n.table_name)) m
  WHERE kind <> 'other'
  UNION ALL
  SELECT * FROM tablegc.archived WHERE $3::bigint <> 0 AND id = $3::bigint
  UNION ALL
  SELECT * FROM tablegc.archived
  WHERE $5::name <> '' AND (moved_to = $5::name OR schema_name = $5::name) AND (kind = 'schema' OR root >> 32 = 0)
  UNION ALL
  SELECT * FROM tablegc.archived
  WHERE cardinality($1::name[]) = 0 AND $3::bigint = 0 AND $5::name = '' AND $4::bigint IN (0, run_id)
),
roots AS (
  SELECT DISTINCT r.moved_to, r.moved_as
  FROM (SELECT DISTINCT coalesce(a.part_of, a.id) AS attempt, CASE root WHEN 0 THEN m.id ELSE root END AS unit
        FROM matches m JOIN tablegc.archives a ON a.id = m.archive) u,
       LATERAL (SELECT moved_to, moved_as FROM tablegc.archived r JOIN tablegc.archives a ON a.id = r.archive
                WHERE r.id = u.unit AND coalesce(a.part_of, a.id) = u.attempt OFFSET 0) r
),
-- The latest complete archive of each root decides. A table that has become a member of another unit
-- since its first archive is then no root any more.
units AS (
  SELECT r.id, r.moved_to, r.moved_as, r.archive, r.attempt, r.rule,
         -- A unit that was restored under another name counts as restored only while that copy
         -- exists.
         coalesce((SELECT (b.schema_name, b.table_name) = (r.schema_name, r.table_name) OR EXISTS (
                            SELECT FROM pg_namespace n
                            WHERE nspname = b.schema_name
                              AND (b.table_name = '' OR (SELECT true FROM pg_class WHERE relname = b.table_name AND relnamespace = n.oid)))
                   FROM tablegc.returned b WHERE (moved_to, moved_as) = (r.moved_to, r.moved_as)), false) AS returned
  FROM roots,
       LATERAL (SELECT m.*, coalesce(a.part_of, a.id) AS attempt, a.rule
                FROM tablegc.archived m JOIN tablegc.archives a ON a.id = m.archive
                WHERE (moved_to, moved_as) = (roots.moved_to, roots.moved_as) AND kind <> 'other' AND a.state = 'complete'
                ORDER BY archive DESC LIMIT 1) r
  WHERE r.root IN (0, r.id)
    AND (r.moved_to, r.moved_as) NOT IN (
      SELECT moved_to, CASE WHEN id >> 32 = 0 THEN seen_name ELSE '' END FROM tablegc.present_marks
      WHERE kind = 'quarantine' AND moved_to IS NOT NULL)
)
SELECT m.archive, m.id, row_type, kind, m.moved_to, m.moved_as, schema_name, table_name, owner, run_id, root,
       root_schema, root_name, m.bytes, parent, parent_schema, parent_name, parent_bound,
       m.id = u.id, u.rule, u.returned, a.place, a.bytes, a.sha256,
       ARRAY(SELECT archive FROM tablegc.archived e
             WHERE (moved_to, moved_as, kind) = (m.moved_to, m.moved_as, 'table')
               AND archive < m.archive AND usage_epoch <> m.usage_epoch
               AND (SELECT state FROM tablegc.archives WHERE id = e.archive) = 'complete'),
       CASE WHEN failure IS NOT NULL THEN 'it failed its proof: ' || failure
            WHEN definition = 'outdated' THEN 'the unit changed after the dump'
            WHEN (SELECT true FROM tablegc.ledger l
                  WHERE (l.table_name, l.schema_name) = (m.table_name, m.schema_name) AND event = 'archive_waived'
                    AND relid::bigint = m.id & 4294967295 AND at > a.saved_at LIMIT 1)
              THEN 'it was waived, so nothing checked that the unit was unchanged at its drop' END,
       -- Four texts for each displaced relation: its old schema and name, and its present schema
       -- and name. In a copy of the database the stored OIDs mean nothing, so the list is empty
       -- there. A table that has been restored from its own archive is not displaced.
       ARRAY(SELECT unnest(ARRAY[old.schema_name, old.name, coalesce(now.nspname, ''), coalesce(now.relname, '')]::text[])
             FROM (SELECT (r ->> 0)::oid, (r ->> 1)::name, (r ->> 2)::name FROM jsonb_array_elements(refers_to) r
                   UNION SELECT parent::oid, parent_schema, parent_name WHERE parent <> 0 AND m.id = u.id) old(oid, schema_name, name)
             LEFT JOIN LATERAL (SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                                WHERE c.oid = old.oid OFFSET 0) now ON true
             WHERE a.owner_database = (SELECT tablegc.this_database())
               AND CASE WHEN now.relname IS NOT NULL THEN (now.nspname, now.relname) <> (old.schema_name, old.name)
                        ELSE (SELECT true FROM pg_class
                              WHERE relname = old.name AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = old.schema_name))
                             AND NOT EXISTS (SELECT FROM tablegc.archived o JOIN tablegc.returned b
                                               ON b.moved_to = o.moved_to AND b.moved_as IN (o.moved_as, '')
                                             WHERE o.id = old.oid::bigint AND b.schema_name = old.schema_name
                                               AND b.table_name IN (old.name, '')) END)
FROM units u,
     LATERAL (SELECT * FROM tablegc.archived WHERE archive = u.archive AND id = u.id
              UNION ALL
              SELECT * FROM tablegc.archived
              WHERE root = u.id AND id <> u.id AND archive BETWEEN u.attempt AND u.archive) m
JOIN tablegc.archives a ON a.id = m.archive
WHERE coalesce(a.part_of, a.id) = u.attempt AND NOT ($6::boolean AND u.returned)
ORDER BY u.archive DESC, u.id, m.id <> u.id, m.id
