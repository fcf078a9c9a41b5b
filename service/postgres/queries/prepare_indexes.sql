-- Planning any query on a table expands the SQL functions in the table's indexes. If the whole
-- schema is in quarantine, that fails for a function that refers to the schema by its old name. For
-- such a table $1, this returns statements that give the schema its old name, plan a query, and
-- roll the rename back at once. The session keeps the expanded expressions in its cache.
SELECT format('SAVEPOINT old_name; SET LOCAL search_path TO DEFAULT; ALTER SCHEMA %I RENAME TO %I;'
              ' SELECT FROM ONLY %2$I.%3$I LIMIT 0; ROLLBACK TO old_name; RELEASE old_name',
              n.nspname, m.schema_name, c.relname)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
     LATERAL (SELECT schema_name FROM tablegc.marks
              WHERE relid = 0 AND kind = 'quarantine' AND moved_to = n.nspname LIMIT 1) m
WHERE c.oid = $1::oid AND (SELECT true FROM pg_namespace WHERE nspname = m.schema_name) IS NULL
  AND (SELECT true FROM pg_index WHERE indrelid = $1::oid AND (indexprs IS NOT NULL OR indpred IS NOT NULL) LIMIT 1)
