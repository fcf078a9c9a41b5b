-- Returns the statements that drop the objects $2 of the catalog in $1. Routines and types can
-- depend on each other in a cycle, so they are dropped in one statement. Every other object gets a
-- statement of its own, since some of those statements accept only one name.
SELECT format('DROP %s %s RESTRICT', o.keyword,
              string_agg((pg_identify_object(t.catalog, t.oid, 0)).identity, ', '))
FROM unnest($1::oid[], $2::oid[]) WITH ORDINALITY t(catalog, oid, place),
     LATERAL (SELECT keyword FROM objects WHERE catalog = t.catalog AND oid = t.oid OFFSET 0) o
GROUP BY o.keyword, CASE WHEN o.keyword NOT IN ('ROUTINE', 'TYPE') THEN place END
ORDER BY min(place)
