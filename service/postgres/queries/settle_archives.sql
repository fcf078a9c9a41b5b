UPDATE tablegc.archives a SET unneeded_since = now()
WHERE state = 'complete' AND unneeded_since IS NULL
  AND (SELECT true FROM tablegc.archived m
       WHERE archive = a.id AND CASE WHEN id >> 32 = 0 THEN (
         SELECT true FROM pg_class
         WHERE relname = m.moved_as AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = m.moved_to))
         WHEN kind = 'schema' THEN (SELECT true FROM pg_namespace WHERE nspname = m.moved_to) END
       LIMIT 1) IS NULL;

-- What failed is kept for its error and for its scan, while it is the latest for a table that exists.
DELETE FROM tablegc.archives a
WHERE state = 'expired'
  AND (SELECT true FROM tablegc.archived m
       WHERE archive = a.id AND a.error <> ''
         AND (SELECT true FROM pg_namespace WHERE nspname = m.moved_to)
         AND (SELECT true FROM tablegc.archived WHERE id = m.id AND archive > a.id LIMIT 1) IS NULL
       LIMIT 1) IS NULL
