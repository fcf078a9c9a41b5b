-- Starts every transaction, whatever the server's defaults. Nothing outlasts the transaction, so
-- a pooler may hand the connection to someone else.
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL search_path = pg_catalog, pg_temp;
SET LOCAL standard_conforming_strings = on;
SET LOCAL array_nulls = on;
SET LOCAL client_min_messages = error;
SET LOCAL timezone = 'UTC';
SET LOCAL datestyle = 'ISO';
SET LOCAL extra_float_digits = 3;
SET LOCAL quote_all_identifiers = off;
-- The catalogs' statistics are at their worst just when tables come and go by the thousand. Our
-- queries are written to go through indexes, and these settings keep them there. Long lists come
-- as ARRAY(SELECT unnest($1)), or the planner would look up every element in those statistics.
SET LOCAL enable_seqscan = off;
SET LOCAL enable_bitmapscan = off;
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL jit = off;
SET LOCAL work_mem = '32MB';
-- From version 17 on. We set our own limits, and this one would end the session.
SELECT set_config('transaction_timeout', '0', true) WHERE current_setting('transaction_timeout', true) <> '0';
