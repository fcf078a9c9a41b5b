SELECT format('DROP SCHEMA %I RESTRICT', nspname)
FROM pg_namespace n
-- A name with a second number does not match. Such a schema is a user's whole schema in quarantine,
-- and must stay even if it is empty.
WHERE nspname ~ ('^' || $1::text || '[0-9]+$') AND pg_has_role(nspowner, 'USAGE')
  AND NOT EXISTS (SELECT FROM pg_depend
                  WHERE refclassid = 'pg_namespace'::regclass AND refobjid = n.oid OFFSET 0)
  -- Drop nothing while a restore from archives holds this lock, since that restore may be about to
  -- load tables into an empty schema.
  AND (SELECT pg_try_advisory_xact_lock_shared($2::int, $3::int))
LIMIT 500
