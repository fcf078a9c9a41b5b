-- Returns the statements that reset objects to PostgreSQL's initial privileges. The grants in a
-- dump assume those privileges, but default privileges and event triggers can add to them or revoke
-- some. The objects are the relations $1, the routines and types in the schemas $2, and the schemas
-- $3.
WITH contents AS MATERIALIZED (
  SELECT classid, objid FROM pg_depend
  WHERE refclassid = 'pg_namespace'::regclass AND refobjid = ANY (ARRAY(SELECT to_regnamespace(unnest($2::text[]))::oid))
),
objects(name, acl, initial) AS MATERIALIZED (
  SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE ' ELSE 'TABLE ' END || oid::regclass, relacl,
         acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner)
  FROM pg_class WHERE oid = ANY (ARRAY(SELECT to_regclass(unnest($1::text[]))::oid)) AND relacl IS NOT NULL
  UNION ALL
  -- drop_objects.sql explains why each argument is marked IN.
  SELECT format('ROUTINE %s.%I(%s)', pronamespace::regnamespace, proname, array_to_string(ARRAY(
           SELECT 'IN ' || type::regtype
           FROM unnest(proargtypes) WITH ORDINALITY a(type, number) ORDER BY number), ', ')),
         proacl, acldefault('f', proowner)
  FROM pg_proc
  WHERE oid = ANY (ARRAY(SELECT objid FROM contents WHERE classid = 'pg_proc'::regclass)) AND proacl IS NOT NULL
  UNION ALL
  SELECT 'TYPE ' || oid::regtype, typacl, acldefault('T', typowner) FROM pg_type
  WHERE oid = ANY (ARRAY(SELECT objid FROM contents WHERE classid = 'pg_type'::regclass)) AND typacl IS NOT NULL
  UNION ALL
  SELECT 'SCHEMA ' || oid::regnamespace, nspacl, acldefault('n', nspowner) FROM pg_namespace
  WHERE oid = ANY (ARRAY(SELECT to_regnamespace(unnest($3::text[]))::oid)) AND nspacl IS NOT NULL
)
SELECT format(pattern, name, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
FROM objects,
     LATERAL (SELECT 1, 'REVOKE ALL ON %s FROM %s', grantee
              FROM unnest(acl) item, aclexplode(ARRAY[item]) WHERE item::text <> ALL (initial::text[])
              UNION
              SELECT 2, 'GRANT ALL ON %s TO %s', grantee
              FROM unnest(initial) item, aclexplode(ARRAY[item]) WHERE item::text <> ALL (acl::text[])) s(place, pattern, grantee)
ORDER BY name, place
