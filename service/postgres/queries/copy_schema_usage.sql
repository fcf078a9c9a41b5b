-- Returns the statements that grant the use of schema $2 to exactly the roles that may use schema
-- $1.
SELECT DISTINCT format('GRANT USAGE ON SCHEMA %I TO %s', $2::text,
                       CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END)
FROM pg_namespace n, aclexplode(coalesce(n.nspacl, acldefault('n', n.nspowner))) a
WHERE n.nspname = $1 AND a.privilege_type = 'USAGE'
