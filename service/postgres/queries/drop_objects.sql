-- Returns the statements that drop the objects $2 of the catalog in $1. Routines and types can
-- depend on each other in a cycle, so they are dropped in one statement. Every other object gets a
-- statement of its own, since some of those statements accept only one name.
--
-- From version 14 on, a list of argument types without modes also matches the OUT arguments of
-- other routines, so p(int, int) could mean p(OUT int, int) as well. With IN before each type, only
-- the input arguments are compared, and those are unique for every kind of routine.
SELECT format('DROP %s %s RESTRICT', o.keyword, string_agg(
         CASE WHEN o.keyword <> 'ROUTINE' THEN (pg_identify_object(t.catalog, t.oid, 0)).identity ELSE (
           SELECT format('%s.%I(%s)', pronamespace::regnamespace, proname, array_to_string(ARRAY(
                    SELECT 'IN ' || (pg_identify_object('pg_type'::regclass, type, 0)).identity
                    FROM unnest(proargtypes) WITH ORDINALITY a(type, number) ORDER BY number), ', '))
           FROM pg_proc WHERE oid = t.oid) END, ', '))
FROM unnest($1::oid[], $2::oid[]) WITH ORDINALITY t(catalog, oid, place),
     LATERAL (SELECT keyword FROM objects WHERE catalog = t.catalog AND oid = t.oid OFFSET 0) o
GROUP BY o.keyword, CASE WHEN o.keyword NOT IN ('ROUTINE', 'TYPE') THEN place END
ORDER BY min(place)
