-- Returns the statements that drop the signposts ($1, $2) and their counters. Someone else may have
-- dropped either already.
SELECT statement
FROM unnest($1::name[], $2::name[]) t(moved_to, table_name),
     LATERAL (SELECT counter FROM tablegc.signposts WHERE (moved_to, table_name) = (t.moved_to, t.table_name) OFFSET 0) s,
     unnest(ARRAY['DROP VIEW ' || tablegc.signpost_of(counter)::text || ' RESTRICT',
                  'DROP MATERIALIZED VIEW ' || to_regclass('tablegc.' || counter)::text || ' RESTRICT'])
       WITH ORDINALITY d(statement, place)
WHERE statement IS NOT NULL
ORDER BY place
