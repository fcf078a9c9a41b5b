-- Returns the comments on users' relations and schemas.
SELECT CASE classoid WHEN 'pg_namespace'::regclass THEN (classoid::bigint << 32) ELSE 0 END + objoid::bigint,
       left(description, 1000)
FROM pg_description
WHERE objoid >= 16384 AND objsubid = 0 AND classoid IN ('pg_class'::regclass, 'pg_namespace'::regclass)
