-- Reads the ledger. If $7 is true, the newest of a tree's rows for one event and run stands for all
-- of those rows. If $8 is true, changes of marks are included. Unless $9 is 0, only the restores
-- that undid that run are returned. Unless they are empty, $10 and $11 are globs for the schema and
-- the name, $12 is a rule, and $13 is a role that owns the table or a member.
SELECT id, date_part('epoch', at), event,
       CASE WHEN folded THEN root ELSE relid END,
       CASE WHEN folded THEN root_schema ELSE schema_name END,
       CASE WHEN folded THEN root_name ELSE table_name END,
       run_id, caller, reason, source, coalesce(tree.bytes, l.bytes),
       CASE WHEN NOT folded AND relid <> root THEN root END, root_schema, root_name, root_run,
       tree.members, tree.members_only,
       CASE WHEN (CASE WHEN folded THEN root_name ELSE table_name END) = '' THEN 'schema'
            WHEN folded THEN tree.kind ELSE l.kind END,
       archive, archive_bytes, archive_sha256, rule_text, date_part('epoch', dated_at), evidence,
       date_part('epoch', idle_since), leased_by, approved, note, coalesce(tree.owner, l.owner)
FROM (
  SELECT * FROM (
    SELECT *, $7::boolean AND root <> 0
              AND ($2::text = '' OR root_schema = $2::text AND root_name = $3::text) AS folded
    FROM tablegc.ledger) l
  WHERE ($1::bigint = 0 OR id < $1::bigint)
    AND ($2::text = '' OR id = ANY (ARRAY(
          SELECT id FROM tablegc.ledger WHERE schema_name = $2::text AND table_name = $3::text
          UNION ALL
          SELECT id FROM tablegc.ledger
          WHERE root <> 0 AND root_schema = $2::text AND root_name = $3::text)))
    AND ($4::bigint = 0 OR run_id = $4::bigint)
    AND ($10::text = '' OR tablegc.matches(CASE WHEN folded THEN root_schema ELSE schema_name END, ARRAY[$10::text]))
    AND ($11::text = '' OR tablegc.matches(CASE WHEN folded THEN coalesce(nullif(root_name, ''), root_schema)
                                                ELSE coalesce(nullif(table_name, ''), schema_name) END, ARRAY[$11::text]))
    AND ($12::text = '' OR source = $12::text AND reason <> 'lease_ended')
    AND ($13::text = '' OR owner = $13::text OR folded AND EXISTS (
          SELECT FROM tablegc.ledger m
          WHERE m.root <> 0 AND (m.root, m.run_id, m.root_run, m.event) = (l.root, l.run_id, l.root_run, l.event)
            AND m.owner = $13::text))
    AND ($8::boolean OR event NOT IN ('held', 'unheld', 'released', 'unleased', 'archive_waived',
                                      'configuration_forgotten'))
    AND ($9::bigint = 0 OR event = 'restored' AND root_run = $9::bigint)
    AND ($5::interval IS NULL OR at >= now() - $5::interval)
    -- The rows are read from the newest backwards, until the page is full. If the period has too few
    -- rows to fill it, this bound stops the scan at the period's first row.
    AND id >= CASE WHEN $5::interval IS NULL THEN 0 ELSE (
          SELECT CASE WHEN count(*) = 20000 THEN 0 ELSE min(id) END
          FROM (SELECT id FROM tablegc.ledger
                WHERE at >= now() - $5::interval AND ($1::bigint = 0 OR id + 0 < $1::bigint)
                ORDER BY at LIMIT 20000) in_period) END
    AND (NOT folded OR (l.root, l.run_id, l.root_run, l.event) IS DISTINCT FROM (
          -- A row is the newest of its tree if the next row belongs to another tree, run or event.
          -- The order is that of the index ledger_by_root, so the planner can choose no other
          -- index.
          SELECT (m.root, m.run_id, m.root_run, m.event) FROM tablegc.ledger m
          WHERE m.root <> 0 AND (m.root, m.run_id, m.root_run, m.event, m.id)
                                > (l.root, l.run_id, l.root_run, l.event, l.id)
          ORDER BY m.root, m.run_id, m.root_run, m.event, m.id LIMIT 1))
  ORDER BY id DESC
  LIMIT $6) l,
LATERAL (
  SELECT sum(bytes) AS bytes, count(*) FILTER (WHERE relid <> root) AS members,
         bool_and(relid <> root) AS members_only, min(kind) FILTER (WHERE relid = root) AS kind,
         min(owner::text) FILTER (WHERE relid = root) AS owner
  FROM tablegc.ledger m
  WHERE l.folded AND m.root <> 0
    AND (m.root, m.run_id, m.root_run, m.event) = (l.root, l.run_id, l.root_run, l.event)) tree
ORDER BY id DESC
