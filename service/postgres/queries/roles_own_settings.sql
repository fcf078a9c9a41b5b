-- For SQL from the configuration file, which was tried in psql: undoes what begin.sql has set.
SET LOCAL search_path TO DEFAULT;
SET LOCAL timezone TO DEFAULT;
SET LOCAL datestyle TO DEFAULT;
SET LOCAL enable_seqscan TO DEFAULT;
SET LOCAL enable_bitmapscan TO DEFAULT;
-- A query fails, where it would otherwise pass over the rows that a policy hides.
SET LOCAL row_security = off
