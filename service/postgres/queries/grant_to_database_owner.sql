-- Returns the statements that let the database's owner read the tablegc schema, so that the owner's
-- pg_dump continues to work.
SELECT format('GRANT SELECT ON ALL %s IN SCHEMA tablegc TO %s', objects, datdba::regrole)
FROM pg_database, unnest(ARRAY['TABLES', 'SEQUENCES']) objects
WHERE datname = current_database()
