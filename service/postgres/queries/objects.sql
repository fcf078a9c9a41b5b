-- The objects $2 of the catalogs $1, with the columns that tables.sql begins with.
SELECT (t.catalog::bigint << 32) + t.oid::bigint, 0, o.schema, o.name, o.owner
FROM unnest($1::oid[], $2::oid[]) t(catalog, oid),
     LATERAL (SELECT * FROM objects WHERE catalog = t.catalog AND oid = t.oid OFFSET 0) o
