-- Whether our role can only read: neither it nor any role that it is a member of owns anything, or has
-- one of the powers below. Code that such a role runs can do little harm.
SELECT NOT has_database_privilege(current_database(), 'CREATE') AND NOT EXISTS (
  SELECT FROM pg_roles r
  WHERE pg_has_role(r.oid, 'MEMBER')
    AND (rolsuper OR rolcreaterole OR rolcreatedb
         OR rolname IN ('pg_write_all_data', 'pg_execute_server_program', 'pg_write_server_files', 'pg_read_server_files')
         OR (SELECT true FROM pg_shdepend
             WHERE refclassid = 'pg_authid'::regclass AND refobjid = r.oid AND deptype = 'o' LIMIT 1)))
