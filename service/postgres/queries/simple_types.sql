-- Returns the OID, the schema and the name of each user-defined type for which count_rows.sql can
-- check every value. These are enums, base types, and domains over built-in types whose constraints
-- use only built-in functions and operators. A type is left out if a function that no extension
-- owns has the same name, because the text of a dump does not tell the two apart.
SELECT t.oid, n.nspname, t.typname
FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
WHERE t.oid >= 16384
  AND (t.typtype = 'e' OR t.typtype = 'b' AND t.typcategory <> 'A'
       OR t.typtype = 'd' AND t.typbasetype < 16384 AND NOT EXISTS (
         SELECT FROM pg_constraint k JOIN pg_depend d ON d.classid = 'pg_constraint'::regclass AND d.objid = k.oid
         WHERE k.contypid = t.oid AND (d.refclassid, d.refobjid) <> ('pg_type'::regclass, t.oid)))
  AND NOT EXISTS (
    SELECT FROM pg_proc p
    WHERE proname = t.typname AND pronamespace = t.typnamespace
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e'))
