-- This query runs with whatever search_path the server sets, so it qualifies every name.
SELECT pg_catalog.pg_has_role(datdba, 'USAGE') FROM pg_catalog.pg_database
WHERE datname OPERATOR(pg_catalog.=) pg_catalog.current_database()
