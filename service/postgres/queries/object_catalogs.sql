-- This is the only list of what a schema can contain besides relations. It includes the schemas
-- themselves. Other queries refer to it as `objects`, and look up one row at a time by catalog and
-- OID. Statistics, casts, triggers and operator classes are left out, because they are parts of
-- other objects.
SELECT 'pg_namespace'::regclass::oid, 'SCHEMA', oid, ''::name, oid, nspowner FROM pg_namespace
UNION ALL
SELECT 'pg_class'::regclass::oid, 'SEQUENCE', oid, relname, relnamespace, relowner FROM pg_class
UNION ALL
SELECT 'pg_type'::regclass::oid, 'TYPE', oid, typname, typnamespace, typowner FROM pg_type
UNION ALL
SELECT 'pg_proc'::regclass::oid, 'ROUTINE', oid, proname, pronamespace, proowner FROM pg_proc
UNION ALL
SELECT 'pg_operator'::regclass::oid, 'OPERATOR', oid, oprname, oprnamespace, oprowner FROM pg_operator
UNION ALL
SELECT 'pg_opfamily'::regclass::oid, 'OPERATOR FAMILY', oid, opfname, opfnamespace, opfowner FROM pg_opfamily
UNION ALL
SELECT 'pg_collation'::regclass::oid, 'COLLATION', oid, collname, collnamespace, collowner FROM pg_collation
UNION ALL
SELECT 'pg_conversion'::regclass::oid, 'CONVERSION', oid, conname, connamespace, conowner FROM pg_conversion
UNION ALL
SELECT 'pg_ts_config'::regclass::oid, 'TEXT SEARCH CONFIGURATION', oid, cfgname, cfgnamespace, cfgowner
FROM pg_ts_config
UNION ALL
SELECT 'pg_ts_dict'::regclass::oid, 'TEXT SEARCH DICTIONARY', oid, dictname, dictnamespace, dictowner
FROM pg_ts_dict
-- Parsers and templates have no owner. Only a superuser may drop them, so they are listed under
-- role 10, the bootstrap superuser.
UNION ALL
SELECT 'pg_ts_parser'::regclass::oid, 'TEXT SEARCH PARSER', oid, prsname, prsnamespace, 10::oid FROM pg_ts_parser
UNION ALL
SELECT 'pg_ts_template'::regclass::oid, 'TEXT SEARCH TEMPLATE', oid, tmplname, tmplnamespace, 10::oid
FROM pg_ts_template
