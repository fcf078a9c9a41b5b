-- Undoes the settings of begin.sql for SQL from the configuration file, so that such SQL behaves as
-- it did when its author tried it in psql.
SET LOCAL search_path TO DEFAULT;
SET LOCAL timezone TO DEFAULT;
SET LOCAL datestyle TO DEFAULT;
SET LOCAL enable_seqscan TO DEFAULT;
SET LOCAL enable_bitmapscan TO DEFAULT;
-- With this setting a query fails instead of silently skipping the rows that a policy hides.
SET LOCAL row_security = off
