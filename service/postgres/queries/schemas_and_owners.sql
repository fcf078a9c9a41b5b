-- For each pair of a schema in $1 and a role in $2: their names, and our rights.
SELECT t.schema, t.owner, n.nspname, pg_get_userbyid(t.owner),
       pg_has_role(t.owner, 'USAGE'), has_schema_privilege(t.schema, 'USAGE'),
       t.owner IN (SELECT oid FROM pg_roles WHERE rolsuper)
FROM unnest($1::oid[], $2::oid[]) t(schema, owner),
     LATERAL (SELECT nspname FROM pg_namespace WHERE oid = t.schema OFFSET 0) n
