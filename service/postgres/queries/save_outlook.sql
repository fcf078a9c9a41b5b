-- Replaces the rows whose ids are above $1 and up to $2, and writes only those that differ.
WITH fresh AS MATERIALIZED (
  SELECT id, CASE WHEN table_name = '' THEN quote_ident(schema_name) ELSE format('%I.%I', schema_name, table_name) END AS name,
         known_as, state, reason, action, rule, nullif(due_at, 'infinity') AS due_at, marked
  FROM unnest($3::bigint[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[], $10::text[],
              $11::timestamptz[], $12::boolean[])
       f(id, schema_name, table_name, known_as, state, reason, action, rule, due_at, marked)
), stored AS MATERIALIZED (
  SELECT * FROM tablegc.outlook WHERE id > $1::bigint AND id <= $2::bigint
), gone AS (
  DELETE FROM tablegc.outlook WHERE id = ANY (ARRAY(SELECT id FROM stored EXCEPT SELECT id FROM fresh))
)
INSERT INTO tablegc.outlook (TABLE fresh EXCEPT TABLE stored)
ON CONFLICT (id) DO UPDATE
SET (name, known_as, state, reason, action, rule, due_at, marked)
  = (excluded.name, excluded.known_as, excluded.state, excluded.reason, excluded.action, excluded.rule,
     excluded.due_at, excluded.marked)
