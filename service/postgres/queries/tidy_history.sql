-- Deletes the history that is older than $1. If $1 is null, all runs and ledger rows are kept. Ids
-- rise with time, so the query reads only the rows that are old enough to be deleted.
WITH undoable AS MATERIALIZED (
  SELECT DISTINCT run_id FROM tablegc.marks WHERE kind = 'quarantine' AND run_id IS NOT NULL
), requests AS (
  DELETE FROM tablegc.requests WHERE at < now() - greatest(least($1::interval, '1 day'), '15 minutes')
), runs AS (
  DELETE FROM tablegc.runs
  WHERE $1::interval IS NOT NULL AND state <> 'running' AND id NOT IN (TABLE undoable)
    AND id < coalesce((SELECT id FROM tablegc.runs WHERE saved_at >= now() - $1::interval
                       ORDER BY id LIMIT 1), 9e18::bigint)
)
DELETE FROM tablegc.ledger
WHERE $1::interval IS NOT NULL
  AND id < coalesce((SELECT id FROM tablegc.ledger WHERE at >= now() - $1::interval
                     ORDER BY id LIMIT 1), 9e18::bigint)
  AND run_id NOT IN (SELECT id FROM tablegc.runs WHERE state = 'running')
  AND run_id NOT IN (TABLE undoable)
