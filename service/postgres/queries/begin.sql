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
-- The guard lets this transaction's drops pass: see guard_on.sql.
SET LOCAL tablegc.own_work = on;
-- The planner's statistics for the catalogs are at their worst just when tables are created and
-- dropped by the thousand. Our queries are written to use indexes, and these settings make the
-- planner do so. Long lists are passed as ARRAY(SELECT unnest($1)), because the planner would
-- otherwise look up every element in those statistics.
SET LOCAL enable_seqscan = off;
SET LOCAL enable_bitmapscan = off;
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL jit = off;
SET LOCAL work_mem = '32MB';
-- transaction_timeout exists from version 17 on. It would end the session, and we set our own
-- limits.
SELECT set_config('transaction_timeout', '0', true) WHERE current_setting('transaction_timeout', true) <> '0';
