-- Returns the statements that create the reserve table, if it is missing or a crash has emptied it.
-- The table takes 2 MB, in pages with one short row each.
SELECT statement
FROM (VALUES (1, 'DROP TABLE tablegc.reserve'),
             (2, $$CREATE UNLOGGED TABLE tablegc.reserve WITH (fillfactor = 10, autovacuum_enabled = off)
                   AS SELECT pg_catalog.repeat('.'::text, 500) FROM pg_catalog.generate_series(1, 256)$$))
     t(place, statement),
     pg_relation_size(to_regclass('tablegc.reserve')) size
WHERE size = 0 OR size IS NULL AND place = 2
ORDER BY place
