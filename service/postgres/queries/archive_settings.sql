-- The settings of a direct connection for archives, whatever the server's defaults. They let it read
-- what pg_dump writes. The catalog queries need the same planner settings as in begin.sql.
SET search_path = pg_catalog, pg_temp;
SET standard_conforming_strings = on;
SET array_nulls = on;
SET check_function_bodies = off;
SET xmloption = content;
SET row_security = off;
SET datestyle = 'ISO';
SET intervalstyle = postgres;
SET extra_float_digits = 3;
SET quote_all_identifiers = off;
SET client_min_messages = error;
SET default_transaction_isolation = 'read committed';
SET statement_timeout = 0;
SET lock_timeout = '5s';
SET idle_in_transaction_session_timeout = '5s';
-- A restore ends with a durable commit, which covers all the commits before it.
SET synchronous_commit = off;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
SET max_parallel_workers_per_gather = 0;
SET jit = off;
SELECT set_config(name, '0', false) FROM unnest(ARRAY['transaction_timeout', 'idle_session_timeout']) name
WHERE current_setting(name, true) <> '0';
SELECT set_config('client_encoding', 'SQL_ASCII', false) WHERE current_setting('server_encoding') = 'SQL_ASCII';
