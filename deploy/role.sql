-- Creates the least-privilege role for tablegcd. Run it as an administrator, once for each database
-- and each role that owns managed tables. Repeating it is harmless.
--
--     psql -d app -v role=gc -v owner=etl -f role.sql
--     psql -d app -c '\password gc'

\set ON_ERROR_STOP on
\if :{?role} \else \set role gc \endif
\if :{?owner} \else
  DO $$ BEGIN RAISE 'name the role that owns the managed tables, as in: -v owner=etl'; END $$;
\endif

BEGIN;
SET LOCAL client_min_messages = warning;

SELECT NOT EXISTS (SELECT FROM pg_roles WHERE rolname = :'role') AS missing \gset
\if :missing
  CREATE ROLE :"role" LOGIN;
\endif

-- Only a table's owner may drop it. This is the role's real power, so keep working tables under an
-- owner of their own: the server then refuses to drop anything else, whatever the rules say.
GRANT :"owner" TO :"role";

-- For the tablegc schema, and those of the quarantine.
GRANT CONNECT, CREATE ON DATABASE :"DBNAME" TO :"role";

-- An administrator who is no superuser may be unable to grant the next two. Neither is needed.
CREATE PROCEDURE pg_temp.try(statement text, cost text, instead text DEFAULT NULL) LANGUAGE plpgsql AS $$ BEGIN
  EXECUTE statement;
EXCEPTION WHEN insufficient_privilege THEN
  IF instead IS NULL THEN
    RAISE WARNING 'left out: %. %', statement, cost;
  ELSE
    CALL pg_temp.try(instead, cost);
  END IF;
END $$;

-- Some managed services let their administrator grant it only as a part of pg_monitor.
CALL pg_temp.try(format('GRANT pg_read_all_stats TO %I', :'role'),
                 'Runs will not see replica lag, or who holds a lock or an old snapshot.',
                 format('GRANT pg_monitor TO %I', :'role'));

-- With -v file_times=on, tables are dated by their files, so an old backlog is due on the first day.
-- It shows the role the size and times, but not the content, of any file in the data directory.
\if :{?file_times}
  \if :file_times
    CALL pg_temp.try(format('GRANT EXECUTE ON FUNCTION pg_stat_file(text, boolean) TO %I', :'role'),
                     'Ages will count from first sight, unless track_commit_timestamp is on.');
  \endif
\endif

-- With this, tablegc can tell which tables pg_partman maintains. Without it, no parent table is collected.
SELECT format('CALL pg_temp.try(%L, %L)', format(statement, extnamespace::regnamespace, :'role'),
              'No partitioned table will be collected, since pg_partman may maintain it.')
FROM pg_extension, unnest(ARRAY['GRANT USAGE ON SCHEMA %s TO %I', 'GRANT SELECT ON %s.part_config TO %I']) statement
WHERE extname = 'pg_partman' \gexec

-- Takes over a tablegc schema that a superuser has made, by a sweep or a restore.
SELECT format('ALTER %s OWNER TO %I', object, :'role')
FROM pg_namespace n JOIN pg_roles r ON r.oid = n.nspowner AND r.rolsuper,
     LATERAL (SELECT 'SCHEMA ' || n.oid::regnamespace
              UNION ALL SELECT 'ROUTINE ' || oid::regprocedure FROM pg_proc
                        WHERE pronamespace = n.oid AND n.nspname = 'tablegc'
              UNION ALL SELECT 'TABLE ' || oid::regclass FROM pg_class
                        WHERE relnamespace = n.oid AND n.nspname = 'tablegc'
                          AND (relkind IN ('r', 'v', 'm') OR relname IN ('quarantine_numbers', 'untouched'))) o (object)
WHERE n.nspname ~ '^tablegc(_quarantine_\d+)?$' AND pg_has_role(r.oid, 'USAGE') \gexec

COMMIT;
