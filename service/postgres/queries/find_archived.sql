-- The whole units of what has the old name or the name in quarantine ($1, $2), the id $3 or the run
-- $4: from the latest complete archive of each, and only where that object is gone.
WITH named AS (
  SELECT DISTINCT ON (m.id, moved_to) archive, CASE root WHEN 0 THEN m.id ELSE root END AS unit, restored
  FROM tablegc.archived m JOIN tablegc.archives a ON a.id = m.archive
  WHERE a.state = 'complete'
    AND ($1::text = '' OR table_name = $2::text AND $1::text IN (schema_name, moved_to))
    AND ($3::bigint = 0 OR m.id = $3::bigint)
    AND ($4::bigint = 0 OR run_id = $4::bigint)
    AND CASE kind WHEN 'other' THEN false
                  WHEN 'schema' THEN (SELECT true FROM pg_namespace
                                      WHERE oid = (m.id & 4294967295)::oid) IS NULL
                  ELSE (SELECT true FROM pg_class
                        WHERE oid = (m.id & 4294967295)::oid AND reltype = m.row_type) IS NULL END
  ORDER BY m.id, moved_to, archive DESC
)
SELECT archive, id, row_type, kind, moved_to, moved_as, schema_name, table_name, owner, run_id, root,
       root_schema, root_name, bytes, parent, parent_schema, parent_name, parent_bound
FROM tablegc.archived
WHERE archive IN (SELECT archive FROM named)
  AND (archive, CASE root WHEN 0 THEN id ELSE root END) IN (SELECT archive, unit FROM named
                                                            WHERE $4::bigint = 0 OR NOT restored)
ORDER BY archive, id
