-- Prepares a subscriber of a FOR ALL TABLES publication for a publisher on which tablegc works.
--
-- Such a publication also sends tablegc's own tables, and a subscriber stops at the first row for a
-- table or a column that it lacks. This script creates tables that accept those rows and discard
-- them. Run it as a superuser in each subscribing database, before tablegc first starts on the
-- publisher and again before each upgrade of tablegc:
--
--     psql -d app -f subscriber.sql
--
-- If the subscriber has a copy of the publisher's tablegc schema, add -v replace=on. The script then
-- renames that copy to tablegc_replaced, which you may drop. Add -v binary=on if the subscription is
-- yet to be created, and will have binary = true.

\set ON_ERROR_STOP on
\if :{?replace} \else \set replace off \endif
\if :{?binary} \else \set binary off \endif

BEGIN;
SET LOCAL search_path = pg_catalog;
SET LOCAL client_min_messages = warning;
SET LOCAL tablegc.replace_copy = :'replace';
SET LOCAL tablegc.binary_format = :'binary';

DO $do$
DECLARE
  label constant text := 'Discards the rows that a publisher sends for tablegc.';
  -- Text accepts any value in the text format, and bytea accepts any value in the binary format.
  any_type constant text := CASE WHEN current_setting('tablegc.binary_format')::boolean OR EXISTS (
    SELECT FROM pg_subscription s
    WHERE subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND (to_jsonb(s) ->> 'subbinary')::boolean) THEN 'bytea' ELSE 'text' END;
  sink record;
  column_name text;
BEGIN
  IF to_regnamespace('tablegc') IS NOT NULL
     AND obj_description(to_regnamespace('tablegc'), 'pg_namespace') IS DISTINCT FROM label THEN
    IF NOT current_setting('tablegc.replace_copy')::boolean THEN
      RAISE 'this database has a tablegc schema already'
        USING HINT = 'If that is only a copy of the publisher''s, run this again with -v replace=on. '
                     'If tablegc works on this database too, the publication has to list its tables.';
    END IF;
    ALTER SCHEMA tablegc RENAME TO tablegc_replaced;
  END IF;
  CREATE SCHEMA IF NOT EXISTS tablegc;
  EXECUTE format('COMMENT ON SCHEMA tablegc IS %L', label);
  CREATE OR REPLACE FUNCTION tablegc.discard() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';

  -- Each table has the columns of every version, since a migration sends rows in between. Its first
  -- column is a part of the publisher's primary key, which updates and deletes need.
  FOR sink IN SELECT name, regexp_split_to_array(list, '\s+') AS columns FROM (VALUES
    ('archived', 'id archive row_type kind moved_to moved_as schema_name table_name owner run_id root
      root_schema root_name bytes usage_count usage_epoch usage_writes parent parent_schema parent_name
      parent_bound definition restored usage_index_scans proven fingerprint failure retry_at in_ledger
      refers_to'),
    ('archives', 'id state place bytes sha256 rule instance saved_at error unneeded_since
      owner_database owner_server keep_for part_of'),
    ('configurations', 'name file used_at managed_schemas exclude min_lease max_lease'),
    ('configured_rules', 'configuration place name schemas tables owners exclude kinds take_along action
      keep_for archive_to keep_archives_for unless_in allow_empty_registry'),
    ('control', 'singleton paused pause_note managed_schemas alive_at away_since away_until min_lease max_lease
      server_started configurations_changed'),
    ('gate', 'id'),
    ('heartbeats', 'owner ends_at'),
    ('lease_requests', 'relid ends_at ttl owner keep_for take_along is_schema verb note taken_by'),
    ('ledger', 'id at run_id bytes relid event schema_name table_name caller reason source kind archive
      archive_bytes archive_sha256 rule_text evidence dated_at idle_since leased_by approved note root
      root_schema root_name root_run owner'),
    ('loading', 'archive moved_to moved_as step'),
    ('marks', 'kind relid row_type bound_relid bound_home seen_schema seen_name schema_name table_name at holder
      note ttl action keep_for released run_id parent parent_schema parent_name parent_bound since caller
      taken_by ends_at owner take_along moved_to stage reason source unit_size lost new_schema new_name alone
      refusal archive_to archived_by flag_lifted flag unless_in archive_waived own_checks'),
    ('migrations', 'version applied_at'),
    ('model', 'singleton fingerprint samples coefficients probes batches numbers timings'),
    ('moved_statistics', 'moved_to moved_as schema_name name'),
    ('notices', 'id news details rule promised told_at tried_at reserved_until failure'),
    ('outlook', 'id name known_as state reason action rule due_at marked'),
    ('requests', 'id at relids'),
    ('returned', 'moved_to moved_as schema_name table_name'),
    ('runs', 'id request_id caller instance state message cancel_requested started_at saved_at predicted actual
      planned dropped quarantined set_aside remaining freed_bytes batches others'),
    ('set_aside', 'run_id place schema_name table_name reason explanation'),
    ('sightings', 'relid row_type schema_name table_name first_seen idle_since usage_count usage_epoch
      usage_dumps renamed used usage_writes catalog idle_xid usage_deletes usage_index_scans usage_rows_read
      usage_calls usage_polls used_at read_until oldest_xid'),
    ('signposts', 'moved_to table_name schema_name counter placed_at failure'),
    ('surveys', 'schema_glob at'),
    ('unseen_standbys', 'name configuration seen_at')) t(name, list)
  LOOP
    IF to_regclass(format('tablegc.%I', sink.name)) IS NULL THEN
      EXECUTE format('CREATE TABLE tablegc.%1$I (%2$I %3$s PRIMARY KEY);
                      CREATE TRIGGER discard BEFORE INSERT ON tablegc.%1$I
                        FOR EACH ROW EXECUTE FUNCTION tablegc.discard();
                      ALTER TABLE tablegc.%1$I ENABLE ALWAYS TRIGGER discard', sink.name, sink.columns[1], any_type);
    END IF;
    FOREACH column_name IN ARRAY sink.columns LOOP
      EXECUTE format('ALTER TABLE tablegc.%I ADD IF NOT EXISTS %I %s', sink.name, column_name, any_type);
    END LOOP;
  END LOOP;
END $do$;
COMMIT;
