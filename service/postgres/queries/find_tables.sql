-- Returns the relations named $2 in the schemas $1, or the schema itself where the name is empty.
-- A signpost does not count. Names are also compared as text, because a cast to name truncates a long
-- name, and the truncated name could belong to another object.
SELECT CASE WHEN t.name = '' THEN (n.tableoid::bigint << 32) + n.oid::bigint
            ELSE (SELECT oid::bigint FROM pg_class
                  WHERE relname = t.name::name AND relname = t.name AND relnamespace = n.oid
                    AND relkind IN ('r', 'p', 'v', 'm', 'f')
                    AND (relkind <> 'v' OR (SELECT true FROM pg_trigger WHERE tgrelid = pg_class.oid AND tgname = 'tablegc_signpost') IS NULL)) END
FROM unnest($1::text[], $2::text[]) WITH ORDINALITY t(schema, name, place)
LEFT JOIN LATERAL (SELECT tableoid, oid FROM pg_namespace
                   WHERE nspname = t.schema::name AND nspname = t.schema OFFSET 0) n ON true
ORDER BY place
