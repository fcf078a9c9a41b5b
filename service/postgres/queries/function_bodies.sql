-- Returns the users' functions and procedures. An extension's functions are left out, because they
-- name no user's table but contain many ordinary words. A BEGIN ATOMIC body is not in prosrc, but
-- pg_depend records its references.
SELECT CASE prokind WHEN 'p' THEN 'procedure ' ELSE 'function ' END || p.oid::regprocedure, p.oid, n.nspname,
       l.lanname IN ('sql', 'plpgsql'), concat_ws(E'\n', pg_get_expr(proargdefaults, 0), prosrc),
       (SELECT substring(setting FROM '^search_path=(.*)') FROM unnest(proconfig) setting
        WHERE starts_with(setting, 'search_path='))
FROM pg_proc p JOIN pg_language l ON l.oid = prolang JOIN pg_namespace n ON n.oid = pronamespace
WHERE p.oid >= 16384 AND l.lanname NOT IN ('c', 'internal') AND n.nspname !~ '^(tablegc$|pg_temp_)'
  AND (SELECT true FROM pg_depend
       WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e' LIMIT 1) IS NULL
