-- Finds what has a mark of kind $1. The other parameters narrow that down by owner ($2), old name
-- ($3, $4), OID ($5), run ($6), stage ($7), former parent ($8) or old schema ($10). With $9, it
-- finds only what has to be archived. With $11, it finds only the holds that ask for a restore.
SELECT id FROM tablegc.present_marks
WHERE kind = $1 AND NOT (kind = 'lease' AND released)
  AND ($2::text IS NULL OR owner = $2::text)
  AND ($3::name = '' OR (schema_name, table_name) = ($3::name, $4::name))
  AND ($5::bigint = 0 OR id = $5::bigint)
  AND ($6::bigint = 0 OR run_id = $6::bigint)
  AND ($7::text IS NULL OR stage = $7::text)
  AND (cardinality($8::oid[]) = 0 OR parent = ANY (ARRAY(SELECT unnest($8::oid[]))))
  AND (NOT $9::boolean OR archive_to <> '')
  AND ($10::name = '' OR schema_name = $10::name)
  AND (NOT $11::boolean OR source IS NOT NULL)
ORDER BY since DESC
