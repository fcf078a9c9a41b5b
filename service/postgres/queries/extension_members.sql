-- The tables among $1 that belong to an extension. RESTRICT refuses for these too.
SELECT objid, pg_describe_object(refclassid, refobjid, 0)
FROM (SELECT * FROM pg_depend WHERE refclassid = 'pg_extension'::regclass OFFSET 0) d
WHERE classid = 'pg_class'::regclass AND deptype = 'e' AND (objid IN (SELECT unnest($1::oid[]))) IS TRUE
