-- Before version 18, DETACH CONCURRENTLY adds a CHECK that repeats the partition's bound. This query
-- returns the statement that gives that constraint of table $1 the name $2, by which tablegc knows
-- that it may drop the constraint. The server's constraint always contains IS NULL or IS NOT NULL,
-- which helps to tell it from a constraint that a user has added meanwhile.
SELECT format('ALTER TABLE %s RENAME CONSTRAINT %I TO %I', conrelid::regclass, conname, $2::text)
FROM pg_constraint k, tablegc.marks m
WHERE conrelid = $1::oid AND contype = 'c' AND m.relid = $1::oid AND m.kind = 'quarantine'
  AND conname <> ALL (m.own_checks) AND conname ~ '_check[0-9]*$'
  AND pg_get_constraintdef(k.oid) ~ ' IS (NOT )?NULL'
  AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = $1::oid AND conname = $2::text)
ORDER BY k.oid
LIMIT 1
