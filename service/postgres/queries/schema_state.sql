-- Returns whether the tablegc schema exists, who owns it, whether our role may use or create it,
-- and whether a publication would publish its tables.
SELECT n.oid IS NOT NULL,
       EXISTS (SELECT FROM pg_class WHERE relname = 'migrations' AND relnamespace = n.oid),
       r.rolname, r.rolsuper OR r.rolname = current_user
                  OR pg_has_role(r.oid, 'USAGE') AND current_setting('is_superuser') = 'off',
       coalesce((SELECT has_table_privilege(oid, 'INSERT') FROM pg_class
                 WHERE relname = 'migrations' AND relnamespace = n.oid), true),
       (SELECT min(pubname::text) FROM pg_publication WHERE puballtables),
       n.oid IS NOT NULL OR has_database_privilege(current_database(), 'CREATE'),
       current_database(), current_user
FROM (SELECT) one
LEFT JOIN pg_namespace n ON n.nspname = 'tablegc'
LEFT JOIN pg_roles r ON r.oid = n.nspowner
