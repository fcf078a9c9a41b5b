-- The relations in the spans from $1 to $2, with the estimated size of those that have a file,
-- and whether each is a table.
SELECT c.* FROM unnest($1::oid[], $2::oid[]) s(low, high),
     LATERAL (SELECT oid, CASE WHEN relfilenode <> 0 THEN relpages END, relkind IN ('r', 'p') FROM pg_class
              WHERE oid BETWEEN low AND high OFFSET 0) c
