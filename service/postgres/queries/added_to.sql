-- Returns the objects among $2, of the catalogs $1, that have gained a dependent object or an enum
-- label since their sighting's idle_xid. written_while_idle.sql explains the comparison.
WITH now AS (SELECT pg_snapshot_xmax(pg_current_snapshot()) AS next)
SELECT (t.catalog::bigint << 32) + t.oid::bigint
FROM now, unnest($1::oid[], $2::oid[]) t(catalog, oid),
     LATERAL (SELECT age(greatest(idle_xid::text::bigint, next::text::bigint - 1000000000)::text::xid8::xid)
              FROM tablegc.sightings WHERE relid = t.oid AND catalog = t.catalog OFFSET 0) s(oldest)
WHERE (SELECT true
       FROM (SELECT xmin FROM pg_depend
             WHERE refclassid = coalesce(nullif(t.catalog, 0), 'pg_class'::regclass) AND refobjid = t.oid
             UNION ALL
             SELECT xmin FROM pg_enum WHERE t.catalog = 'pg_type'::regclass AND enumtypid = t.oid) added
       WHERE age(xmin) <= oldest AND age(xmin) > age(next::xid) LIMIT 1)
