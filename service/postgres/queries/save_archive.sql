-- Gives archive $1 the state $3, if it has the state $2. Returns whether it had.
WITH saved AS (
  UPDATE tablegc.archives SET state = $3, bytes = $4, sha256 = $5, error = $6, saved_at = clock_timestamp()
  WHERE id = $1 AND state = $2
  RETURNING *
), ledger AS (
  INSERT INTO tablegc.ledger (event, kind, relid, schema_name, table_name, run_id, caller, reason, source,
                              bytes, root, root_schema, root_name, archive, archive_bytes, archive_sha256)
  SELECT 'archived', kind, m.id & 4294967295, schema_name, table_name, run_id, instance, 'rule', rule,
         m.bytes, root & 4294967295, root_schema, root_name, place, saved.bytes, sha256
  FROM saved JOIN tablegc.archived m ON m.archive = saved.id
  WHERE saved.state = 'complete'
)
SELECT count(*) > 0 FROM saved
