-- Returns the tables among $2 that a session of role $1 cannot use, whichever role it switches to.
-- A SECURITY DEFINER function could give the session any rights, so no table is returned if such a
-- function exists. A child table can also be used through its ancestors. A view or a rule runs with
-- its owner's rights, and a foreign key's action changes rows on behalf of whoever changes the
-- referenced table, so any session can use a table that has one of these.
WITH RECURSIVE roles AS MATERIALIZED (SELECT oid FROM pg_roles WHERE pg_has_role($1::oid, oid, 'MEMBER')),
lineage(oid, member) AS (
  SELECT oid, oid FROM unnest($2::oid[]) t(oid)
  WHERE NOT EXISTS (SELECT FROM pg_proc
                    WHERE oid >= 16384 AND prosecdef
                      AND pronamespace IS DISTINCT FROM to_regnamespace('tablegc')::oid)
  UNION
  SELECT l.oid, inhparent
  FROM lineage l, LATERAL (SELECT inhparent FROM pg_inherits WHERE inhrelid = l.member OFFSET 0) i
)
SELECT l.oid
FROM lineage l, LATERAL (SELECT oid, relowner FROM pg_class WHERE oid = l.member OFFSET 0) c
GROUP BY l.oid
HAVING NOT bool_or(
  CASE WHEN pg_has_role($1::oid, c.relowner, 'MEMBER') THEN true
       WHEN (SELECT true FROM pg_depend
             WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid AND classid = 'pg_rewrite'::regclass
             LIMIT 1) THEN true
       WHEN (SELECT true FROM pg_constraint
             WHERE conrelid = c.oid AND contype = 'f' AND concat(confupdtype, confdeltype) ~ '[cnd]'
             LIMIT 1) THEN true
       ELSE (SELECT bool_or(has_table_privilege(r.oid, c.oid, 'DELETE, TRUNCATE')
                            OR has_any_column_privilege(r.oid, c.oid, 'SELECT, INSERT, UPDATE'))
             FROM roles r) END)
