-- Starts the term of each archive that has no table left in quarantine. A unit that has taken
-- several archives needs all of them for a restore, so their terms start together.
UPDATE tablegc.archives SET unneeded_since = now()
WHERE state = 'complete' AND unneeded_since IS NULL AND coalesce(part_of, id) NOT IN (
  SELECT coalesce(a.part_of, a.id) FROM tablegc.archives a
  WHERE state = 'complete' AND unneeded_since IS NULL
    AND (SELECT true FROM tablegc.archived m
         WHERE archive = a.id AND CASE WHEN id >> 32 = 0 THEN (
           SELECT true FROM pg_class
           WHERE relname = m.moved_as AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = m.moved_to))
           WHEN kind = 'schema' THEN (SELECT true FROM pg_namespace WHERE nspname = m.moved_to) END
         LIMIT 1));

-- Deletes the records of expired archives. The record of a failed attempt is kept for its error and
-- for the scan that it counted, as long as it is the latest attempt for a table whose quarantine
-- schema still exists.
DELETE FROM tablegc.archives a
WHERE state = 'expired'
  AND (SELECT true FROM tablegc.archived m
       WHERE archive = a.id AND a.error <> ''
         AND (SELECT true FROM pg_namespace WHERE nspname = m.moved_to)
         AND (SELECT true FROM tablegc.archived WHERE id = m.id AND archive > a.id LIMIT 1) IS NULL
       LIMIT 1) IS NULL
