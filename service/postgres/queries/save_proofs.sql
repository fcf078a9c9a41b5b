-- Records the proofs of the objects $2 in the archives $1. An object with an empty failure ($4) has
-- passed, and gets a row in the ledger unless it already has that row. For any other object, the
-- proof may be repeated after $5.
WITH proofs AS MATERIALIZED (
  SELECT p.fingerprint AS digest, p.failure AS why, m.*
  FROM unnest($1::bigint[], $2::bigint[], $3::text[], $4::text[]) p(archive, id, fingerprint, failure),
       LATERAL (SELECT * FROM tablegc.archived WHERE archive = p.archive AND id = p.id OFFSET 0) m
), saved AS (
  UPDATE tablegc.archived m
  SET proven = why = '', fingerprint = digest, failure = nullif(why, ''), in_ledger = m.in_ledger OR why = '',
      retry_at = CASE WHEN why <> '' THEN clock_timestamp() + $5::interval END
  FROM proofs p WHERE (m.archive, m.id) = (p.archive, p.id)
)
INSERT INTO tablegc.ledger (event, kind, relid, schema_name, table_name, run_id, caller, reason, source,
                            bytes, root, root_schema, root_name, archive, archive_bytes, archive_sha256, owner)
SELECT 'archived', kind, p.id & 4294967295, schema_name, table_name, run_id, instance, 'rule', rule,
       p.bytes, root & 4294967295, root_schema, root_name, place, a.bytes, sha256,
       (SELECT m.owner FROM tablegc.archived m WHERE (m.archive, m.id) = (p.archive, p.id))
FROM proofs p JOIN tablegc.archives a ON a.id = p.archive
WHERE why = '' AND NOT in_ledger
