-- For each pair of a schema in $1 and an owner in $2, returns their names, whether our role has the
-- owner's privileges and may use the schema, and whether the owner is a superuser.
SELECT t.schema, t.owner, n.nspname, pg_get_userbyid(t.owner),
       pg_has_role(t.owner, 'USAGE'), has_schema_privilege(t.schema, 'USAGE'),
       t.owner IN (SELECT oid FROM pg_roles WHERE rolsuper)
FROM unnest($1::oid[], $2::oid[]) t(schema, owner),
     LATERAL (SELECT nspname FROM pg_namespace WHERE oid = t.schema OFFSET 0) n
