-- Returns the schemas that have a routine other than a trigger's, or a sequence that no table owns.
SELECT pronamespace FROM pg_proc WHERE oid >= 16384 AND prorettype <> 'trigger'::regtype
UNION
SELECT (SELECT relnamespace FROM pg_class WHERE oid = seqrelid) FROM pg_sequence
WHERE (SELECT true FROM (SELECT refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = seqrelid OFFSET 0) d
       WHERE refobjsubid > 0 LIMIT 1) IS NULL
