-- Returns archive $1. If $1 is 0, returns the archives that are unfinished, have failed or may
-- expire. An archive that is being loaded does not expire.
SELECT id, state, place, bytes, sha256, rule, instance, date_part('epoch', saved_at), error,
       date_part('epoch', coalesce(unneeded_since, 'infinity')),
       ARRAY(SELECT DISTINCT schema_name::text FROM tablegc.archived WHERE archive = a.id),
       CASE WHEN owner_database IS DISTINCT FROM (SELECT tablegc.this_database()) THEN 'none'
            WHEN owner_server = (SELECT tablegc.this_server()) THEN 'owner' ELSE 'successor' END,
       coalesce(date_part('epoch', keep_for), 'infinity'), part_of
FROM tablegc.archives a
WHERE CASE $1::bigint
      WHEN 0 THEN state IN ('writing', 'failed')
                  OR state = 'complete' AND unneeded_since IS NOT NULL
                     AND id NOT IN (SELECT archive FROM tablegc.loading WHERE moved_to IN (SELECT nspname FROM pg_namespace))
      ELSE id = $1::bigint END
ORDER BY state = 'writing' DESC, id
