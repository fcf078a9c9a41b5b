-- Archive $1; or with 0, those that are neither complete and needed, nor expired.
SELECT id, state, place, bytes, sha256, rule, instance, date_part('epoch', saved_at), error,
       date_part('epoch', coalesce(unneeded_since, 'infinity')),
       ARRAY(SELECT DISTINCT schema_name::text FROM tablegc.archived WHERE archive = a.id)
FROM tablegc.archives a
WHERE CASE $1::bigint WHEN 0 THEN state IN ('writing', 'failed') OR state = 'complete' AND unneeded_since IS NOT NULL
                      ELSE id = $1::bigint END
ORDER BY state = 'writing' DESC, id
