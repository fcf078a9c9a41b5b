-- Protections live in the database. Each configuration stores what it excludes and demands, and each
-- quarantine carries its own terms and its flag. Sightings hold more evidence of use. An archive has
-- an owner and a proof.
--
-- Where there are event triggers, this runs with the role's own search_path after pg_catalog. So
-- every operator and function here matches one of pg_catalog's exactly, or runs in a block that
-- sets the path.
--
-- deploy/subscriber.sql lists the columns of every table, and has to follow any change to them.

CREATE TABLE tablegc.configurations (
  name text PRIMARY KEY,
  file text NOT NULL DEFAULT '',  -- The path of its file. Empty if the file sets configuration_name.
  used_at timestamptz NOT NULL DEFAULT pg_catalog.now(),
  managed_schemas text[] NOT NULL,  -- These two are lists of globs.
  exclude text[] NOT NULL,
  min_lease interval,
  max_lease interval
);

-- The parts of each rule that can keep a table. A pattern starts with "glob:" or with "regex:".
CREATE TABLE tablegc.configured_rules (
  configuration text REFERENCES tablegc.configurations ON DELETE CASCADE,
  place bigint,  -- The first rule that selects a table decides it.
  name text NOT NULL,
  schemas text[] NOT NULL,
  tables text[] NOT NULL,
  owners text[] NOT NULL,
  exclude text[] NOT NULL,
  kinds text[] NOT NULL,
  take_along text[] NOT NULL,
  action text NOT NULL,
  keep_for interval NOT NULL,
  archive_to text NOT NULL,
  keep_archives_for interval,  -- Null keeps archives for ever.
  unless_in text NOT NULL,
  allow_empty_registry boolean NOT NULL,
  PRIMARY KEY (configuration, place)
);

-- A batch reads the configurations again only if this number has risen.
ALTER TABLE tablegc.control ADD configurations_changed bigint NOT NULL DEFAULT 0;

-- These are for quarantine. A lease now uses the column parent too, for the parent that its table
-- had when it was first leased.
ALTER TABLE tablegc.marks
  ADD flag_lifted boolean,  -- An operator has released the table by its name in quarantine.
  ADD flag text,            -- The name of the table that was used in quarantine.
  ADD unless_in text,       -- The registry that must be asked again before the drop.
  ADD archive_waived boolean,
  ADD own_checks text[];    -- The table's CHECK constraints before DETACH CONCURRENTLY added one.
CREATE INDEX marks_that_leave ON tablegc.marks (since) WHERE stage = 'leaving'::text;

-- More of the server's counters. They are null in a sighting that an earlier version has stored.
ALTER TABLE tablegc.sightings
  ADD usage_deletes bigint,
  ADD usage_index_scans bigint,
  ADD usage_rows_read bigint,
  ADD usage_calls bigint,
  ADD usage_polls bigint,
  ADD used_at timestamptz,     -- When it was last seen in a use that no backup could explain.
  ADD read_until timestamptz,  -- Until then, the rows that are counted as read may be tablegc's own reading.
  ADD oldest_xid xid8;         -- Every earlier transaction had ended when the table got its present name.
ALTER TABLE tablegc.sightings ALTER oldest_xid SET DEFAULT pg_catalog.pg_snapshot_xmin(pg_catalog.pg_current_snapshot());
CREATE INDEX sightings_being_read ON tablegc.sightings (read_until) WHERE read_until IS NOT NULL;

-- Nobody takes a value from this sequence. So its counters show how often something has looked at
-- every sequence, as pg_dump and monitoring tools do, which is no use of any of them.
CREATE SEQUENCE tablegc.untouched;
-- Creating it counts as a look too. That count has to be in before the first survey reads it.
DO $$ BEGIN
  IF pg_catalog.to_regproc('pg_catalog.pg_stat_force_next_flush') IS NOT NULL THEN
    PERFORM pg_catalog.pg_stat_force_next_flush();
  END IF;
END $$;

-- When a configuration last saw a streaming standby whose reads it could not count.
CREATE TABLE tablegc.unseen_standbys (
  configuration text,  -- Empty for sweeps.
  name text,
  seen_at timestamptz NOT NULL,
  PRIMARY KEY (configuration, name)
);

-- These two are the same on a standby and on a physical copy. Only the second changes with a restart.
CREATE FUNCTION tablegc.this_database() RETURNS text LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT concat(system_identifier, '/', oid) FROM pg_control_system(), pg_database WHERE datname = current_database()
$$;
CREATE FUNCTION tablegc.this_server() RETURNS text LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT to_char(pg_postmaster_start_time() AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US')
$$;

ALTER TABLE tablegc.archives
  ADD owner_database text,  -- These two are null in an archive that an earlier version has written.
  ADD owner_server text,
  ADD keep_for interval,    -- The keep_archives_for that the owner last applied. Null is for ever.
  ADD part_of bigint;       -- If a unit has taken several archives: the id of the first.

-- Makes this database the owner of all the archives that it has records of, and returns how many
-- have changed hands. Never call it in a copy: the copy would then delete the original's files.
CREATE FUNCTION tablegc.claim_archives() RETURNS bigint LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  WITH claimed AS (
    UPDATE tablegc.archives SET owner_database = tablegc.this_database(), owner_server = tablegc.this_server()
    WHERE state = 'complete'
      AND (owner_database, owner_server) IS DISTINCT FROM (tablegc.this_database(), tablegc.this_server())
    RETURNING id)
  SELECT count(*) FROM claimed
$$;

ALTER TABLE tablegc.archived
  ADD usage_index_scans bigint NOT NULL DEFAULT 0,
  ADD proven boolean NOT NULL DEFAULT false,  -- The restore of its unit has been rehearsed.
  ADD fingerprint text,                       -- A digest of its definition at the last proof.
  ADD failure text,                           -- Why the last proof failed.
  ADD retry_at timestamptz,
  ADD in_ledger boolean NOT NULL DEFAULT true,
  ADD refers_to jsonb;  -- The live relations that it refers to: a list of [OID, schema, name].
ALTER TABLE tablegc.archived ALTER in_ledger SET DEFAULT false;
CREATE INDEX archived_by_quarantine_name ON tablegc.archived (moved_to, moved_as);
CREATE INDEX archived_by_root ON tablegc.archived (root, archive);
CREATE INDEX archived_by_schema ON tablegc.archived (schema_name);

-- The steps of a restore from an archive that have been committed. They are kept until the unit has
-- its mark in quarantine, so that an interrupted restore can go on.
CREATE TABLE tablegc.loading (
  moved_to name,  -- These two name the unit's root.
  moved_as name,
  archive bigint,
  step bigint,
  PRIMARY KEY (moved_to, moved_as, archive, step)
);

-- The names that restores have given. An archive may still refer to an object by its old name in
-- quarantine.
CREATE TABLE tablegc.returned (
  moved_to name,
  moved_as name,  -- Empty for a whole schema, as is table_name.
  schema_name name NOT NULL,
  table_name name NOT NULL,
  PRIMARY KEY (moved_to, moved_as)
);

-- The views of the marks get the new columns, in front of in_doubt. Users may have built on
-- my_tables, which reads these views, so they are replaced and not dropped.
ALTER VIEW tablegc.valid_marks RENAME in_doubt TO flag_lifted;
ALTER VIEW tablegc.schema_marks RENAME in_doubt TO flag_lifted;
ALTER VIEW tablegc.present_marks RENAME in_doubt TO flag_lifted;

CREATE OR REPLACE VIEW tablegc.valid_marks AS
SELECT m.*, d.in_doubt
FROM tablegc.marks m,
     LATERAL (SELECT m.bound_home <> 'tablegc.marks'::regclass::oid
                     AND m.relid::oid = m.bound_relid) d(in_doubt)
WHERE NOT d.in_doubt
   OR NOT EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                  WHERE c.oid = m.relid::oid
                    AND (n.nspname, c.relname) <> (m.seen_schema, m.seen_name));

CREATE OR REPLACE VIEW tablegc.schema_marks AS
SELECT (2615::bigint << 32) + (CASE WHEN d.in_doubt THEN (SELECT oid FROM pg_namespace WHERE nspname = m.seen_schema)
                                    ELSE m.bound_relid END)::bigint AS id,
       m.*, d.in_doubt
FROM tablegc.marks m, LATERAL (SELECT m.bound_home <> (SELECT tablegc.schema_home())) d(in_doubt)
WHERE m.relid::oid = 0::oid;

CREATE OR REPLACE VIEW tablegc.present_marks AS
SELECT relid::oid::bigint AS id, * FROM tablegc.valid_marks m
WHERE (SELECT reltype FROM pg_class WHERE oid = m.relid::oid) = m.row_type::oid
UNION ALL
SELECT * FROM tablegc.schema_marks m
WHERE (SELECT true FROM pg_namespace WHERE oid = (m.id & 4294967295)::oid);

DO $$ DECLARE path text := current_setting('search_path'::text); BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;

  -- Earlier versions stored which schemas a configuration managed, but not what it excluded. Until
  -- that configuration stores its own protections, this one excludes everything in its place.
  INSERT INTO tablegc.configurations (name, managed_schemas, exclude, min_lease, max_lease)
  SELECT 'from-before-the-upgrade', managed_schemas, '{*}', min_lease, max_lease
  FROM tablegc.control WHERE managed_schemas <> '{}';

  -- Until now a flag was only in a table's sighting. The mark of a schema stands for its members.
  UPDATE tablegc.marks m SET flag = format('%I.%I', m.schema_name, s.table_name)
  FROM tablegc.sightings s
  WHERE m.kind = 'quarantine' AND m.action = 'quarantine' AND s.used AND s.table_name <> ''
    AND s.schema_name = m.moved_to AND starts_with(m.moved_to, 'tablegc_quarantine_')
    AND (m.relid = 0 OR s.table_name = m.seen_name);

  -- A table that got its columns and its parent in one transaction was created as a partition, so
  -- it had that parent when it was leased. Any other may have been attached since.
  UPDATE tablegc.marks m SET parent = i.inhparent
  FROM pg_inherits i
  WHERE m.kind = 'lease' AND i.inhrelid = m.relid AND i.inhseqno = 1
    AND i.xmin = (SELECT xmin FROM pg_attribute WHERE attrelid = i.inhrelid AND attname = 'tableoid');

  -- An archived table has returned if it was loaded from its archive, or restored before its drop.
  INSERT INTO tablegc.returned
  SELECT DISTINCT ON (moved_to, moved_as) moved_to, moved_as, coalesce(back.schema_name, m.schema_name),
         coalesce(back.table_name, m.table_name)
  FROM tablegc.archived m
  LEFT JOIN (SELECT relid, root_run, schema_name, table_name FROM tablegc.ledger WHERE event = 'restored') back
    ON (back.relid::bigint, back.root_run) = (m.id & 4294967295, m.run_id)
  WHERE kind <> 'other' AND (restored OR back.relid IS NOT NULL);

  PERFORM set_config('search_path', path, true);
END $$;

ALTER TABLE tablegc.archived DROP restored;
ALTER TABLE tablegc.control DROP managed_schemas, DROP min_lease, DROP max_lease;

CREATE FUNCTION tablegc.matches(schema_name name, globs text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT EXISTS (
    SELECT FROM unnest(globs) glob
    WHERE schema_name LIKE translate(regexp_replace(glob, E'([\\\\%_])', E'\\\\\\1', 'g'), '*?', '%_'))
$$;

CREATE OR REPLACE FUNCTION tablegc.is_managed(schema_name name) RETURNS boolean
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  SELECT schema_name !~ '^(pg_|tablegc_quarantine_|(tablegc|information_schema)$)'
     AND EXISTS (SELECT FROM tablegc.configurations WHERE tablegc.matches(schema_name, managed_schemas))
$$;

-- Carries out a request to hold, unhold or unlease, with the rights of its caller. `m` is the mark
-- that a hold would be. An owner can neither lift nor replace the hold of an operator.
CREATE OR REPLACE FUNCTION tablegc.change_mark(request tablegc.lease_requests, m tablegc.marks)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  earlier tablegc.marks;
BEGIN
  m.kind := CASE request.verb WHEN 'unlease' THEN 'lease' ELSE 'hold' END;
  FOR earlier IN DELETE FROM tablegc.marks
             WHERE (relid, kind) = (m.relid, m.kind)
               -- All schemas have relid 0. A range, unlike an OR, lets the primary key find the one schema.
               AND bound_relid BETWEEN CASE WHEN m.relid = 0 THEN m.bound_relid ELSE 0 END
                                   AND CASE WHEN m.relid = 0 THEN m.bound_relid ELSE 4294967295::oid END
             RETURNING *
  LOOP
    CONTINUE WHEN earlier.row_type <> m.row_type OR earlier.kind = 'lease' OR earlier.taken_by IS NOT NULL;
    IF request.verb = 'unhold' THEN
      RAISE insufficient_privilege USING
        MESSAGE = format('%s put this hold there, so only an operator can lift it', earlier.caller);
    END IF;
    -- Without run_id it no longer counts as a restore's hold, so lifting those leaves it in place.
    SELECT earlier.since, earlier.caller, earlier.note, earlier.lost, NULL
    INTO m.since, m.caller, m.note, m.lost, m.taken_by;
  END LOOP;
  IF request.verb = 'hold' THEN
    INSERT INTO tablegc.marks SELECT m.* ON CONFLICT DO NOTHING;
  ELSIF NOT FOUND THEN
    RETURN;
  END IF;
  INSERT INTO tablegc.ledger (run_id, bytes, relid, event, schema_name, table_name, caller, reason, source, note, kind)
  VALUES (0, 0, m.bound_relid, CASE request.verb WHEN 'hold' THEN 'held' WHEN 'unhold' THEN 'unheld' ELSE 'unleased' END,
          m.seen_schema, m.seen_name, request.taken_by, CASE m.kind WHEN 'hold' THEN 'held' ELSE 'leased' END, '', request.note,
          coalesce((SELECT CASE relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized_view'
                                        WHEN 'f' THEN 'foreign_table' ELSE 'table' END
                    FROM pg_class WHERE oid = m.relid), 'schema'));
END $$;

-- An application may have made a table anew while the one with the rows is in quarantine. So a hold
-- also covers what had the same name before, if the held object's owner owns that too. `held` is
-- the hold that the request has just made.
CREATE FUNCTION tablegc.hold_namesakes(request tablegc.lease_requests, held tablegc.marks)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  holder oid := CASE WHEN request.is_schema THEN (SELECT nspowner FROM pg_namespace WHERE oid = request.relid)
                     ELSE (SELECT relowner FROM pg_class WHERE oid = request.relid) END;
  namesake record;
  m tablegc.marks := held;
BEGIN
  FOR namesake IN
    SELECT c.oid AS relid, c.reltype, c.oid AS bound_relid, q.moved_to, c.relname, c.relowner AS owner,
           c.oid::regclass::text AS what
    FROM tablegc.marks q, pg_class c
    WHERE NOT request.is_schema AND q.kind = 'quarantine'
      AND q.schema_name = held.seen_schema AND q.table_name IN (held.seen_name, '')
      AND c.oid = coalesce(nullif(q.relid::oid, 0), (
            SELECT oid FROM pg_class
            WHERE relname = held.seen_name AND relnamespace = to_regnamespace(quote_ident(q.moved_to))))
      AND c.relnamespace = to_regnamespace(quote_ident(q.moved_to)) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
    UNION ALL
    SELECT 0, 0, n.oid, n.nspname, '', n.nspowner, 'schema ' || n.oid::regnamespace
    FROM tablegc.marks q JOIN pg_namespace n ON n.nspname = q.moved_to
    WHERE request.is_schema AND q.kind = 'quarantine' AND (q.schema_name, q.table_name) = (held.seen_schema, '')
  LOOP
    CONTINUE WHEN EXISTS (SELECT FROM tablegc.marks
                          WHERE (relid::oid, kind, row_type::oid) = (namesake.relid, 'hold', namesake.reltype)
                            AND (relid <> 0 OR bound_relid = namesake.bound_relid));
    IF NOT pg_has_role(holder, namesake.owner, 'USAGE') THEN
      RAISE WARNING '% had this name before, and is in quarantine. It has another owner, so it is not held', namesake.what;
      CONTINUE;
    END IF;
    SELECT namesake.relid, namesake.reltype, namesake.bound_relid, namesake.moved_to, namesake.relname
    INTO m.relid, m.row_type, m.bound_relid, m.seen_schema, m.seen_name;
    PERFORM tablegc.change_mark(request, m);
    RAISE NOTICE '% had this name before, and is in quarantine. It is held too', namesake.what;
  END LOOP;
END $$;

-- Records a request that check_lease_request() has allowed.
CREATE OR REPLACE FUNCTION tablegc.record_lease_request()
RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  t record;
  hold tablegc.marks;
  bound record;
BEGIN
  -- Whoever restores a dump without its privileges must not let others attach this to a table.
  IF TG_RELID <> 'tablegc.lease_requests'::regclass THEN
    RAISE insufficient_privilege;
  END IF;
  -- Taking a lock brings the session's cache of the catalog up to date, whatever its snapshot.
  LOCK tablegc.marks IN ROW EXCLUSIVE MODE;
  SELECT c.oid AS relid, c.reltype, 'tablegc.marks'::regclass::oid AS home, n.nspname, c.relname, c.oid::regclass::text AS what
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE NOT NEW.is_schema AND c.oid = NEW.relid AND c.oid::regclass::text = format('%I.%I', n.nspname, c.relname)
  UNION ALL
  SELECT 0::oid, 0::oid, tablegc.schema_home(), nspname, '', 'schema ' || oid::regnamespace
  FROM pg_namespace WHERE NEW.is_schema AND oid = NEW.relid AND oid::regnamespace::text = quote_ident(nspname)
  INTO t;
  IF NOT FOUND THEN
    RAISE undefined_object USING MESSAGE = 'it has just been dropped or moved';
  END IF;
  IF NEW.is_schema THEN
    PERFORM tablegc.bind_schema_marks();
  END IF;
  IF NEW.verb <> 'lease' THEN
    SELECT t.relid, t.reltype, NEW.relid, t.home, t.nspname, t.relname, clock_timestamp(), NEW.taken_by, NEW.taken_by, NEW.note, false
    INTO hold.relid, hold.row_type, hold.bound_relid, hold.bound_home, hold.seen_schema, hold.seen_name, hold.since,
         hold.caller, hold.taken_by, hold.note, hold.released;
    PERFORM tablegc.change_mark(NEW, hold);
    IF NEW.verb = 'hold' THEN
      PERFORM tablegc.hold_namesakes(NEW, hold);
    END IF;
    RETURN NULL;
  END IF;

  FOR bound IN SELECT * FROM tablegc.configurations c WHERE tablegc.matches(t.nspname, c.managed_schemas) LOOP
    IF NEW.ttl < bound.min_lease THEN
      RAISE invalid_parameter_value USING
        MESSAGE = format('a lease of %s is too short: min_lease is %s', NEW.ttl, justify_hours(bound.min_lease)),
        DETAIL = format('Configuration %s sets this bound.', bound.name),
        HINT = 'Spell the unit out, as in ''30 days''. A bare number is seconds, and m is minutes.';
    END IF;
    -- A day has 25 hours when the clocks go back.
    IF NEW.ttl > bound.max_lease OR NEW.ends_at > clock_timestamp() + bound.max_lease + interval '1 hour' THEN
      RAISE invalid_parameter_value USING
        MESSAGE = format('a lease of %s is too long: max_lease is %s', NEW.ttl, justify_hours(bound.max_lease)),
        DETAIL = format('Configuration %s sets this bound.', bound.name);
    END IF;
  END LOOP;
  IF NEW.is_schema AND t.nspname = 'public' THEN
    RAISE insufficient_privilege USING MESSAGE = 'schema public never goes, so it takes no lease';
  END IF;
  IF NOT tablegc.is_managed(t.nspname) THEN
    RAISE insufficient_privilege USING MESSAGE =
      format('%s is outside managed_schemas, so tablegc leaves it alone', t.what);
  END IF;

  -- A lease that came through a restore has another key. One of an earlier table does not count.
  DELETE FROM tablegc.marks m
  WHERE NOT NEW.is_schema AND m.relid = t.relid AND m.kind = 'lease'
    AND (m.row_type <> t.reltype OR m.bound_relid = t.relid AND EXISTS (
           SELECT FROM tablegc.marks moved
           WHERE moved.relid = t.relid AND moved.kind = 'lease' AND moved.bound_relid <> t.relid
             AND moved.row_type = t.reltype));
  UPDATE tablegc.marks m SET bound_relid = t.relid
  WHERE NOT NEW.is_schema AND m.relid = t.relid AND m.kind = 'lease' AND m.bound_relid <> t.relid;
  INSERT INTO tablegc.marks AS m (relid, kind, row_type, bound_relid, bound_home, seen_schema,
                                  seen_name, schema_name, table_name, ends_at, owner, ttl, action,
                                  keep_for, take_along, taken_by, parent)
  VALUES (t.relid, 'lease', t.reltype, NEW.relid, t.home, t.nspname, t.relname,
          t.nspname, t.relname, NEW.ends_at, coalesce(NEW.owner, ''), NEW.ttl,
          CASE WHEN NEW.keep_for IS NOT NULL THEN 'quarantine' END, NEW.keep_for,
          ARRAY(SELECT DISTINCT unnest(NEW.take_along)), NEW.taken_by,
          (SELECT inhparent FROM pg_inherits WHERE inhrelid = t.relid ORDER BY inhseqno LIMIT 1))
  ON CONFLICT (relid, kind, bound_relid) DO UPDATE
  SET (bound_home, seen_schema, seen_name, schema_name, table_name, ends_at, ttl, released, owner,
       action, keep_for, take_along, taken_by)
    = (excluded.bound_home, excluded.seen_schema, excluded.seen_name, excluded.schema_name,
       excluded.table_name, excluded.ends_at, excluded.ttl, false, coalesce(NEW.owner, m.owner),
       coalesce(excluded.action, m.action), coalesce(NEW.keep_for, m.keep_for),
       CASE WHEN NEW.take_along IS NULL THEN m.take_along ELSE excluded.take_along END, NEW.taken_by);
  RETURN NULL;
END $$;

CREATE INDEX ledger_by_time ON tablegc.ledger (at);

-- A job may lease thousands of schemas in one session, whose plans were made while the marks were
-- few. These settings make each call find its rows by an index all the same.
ALTER FUNCTION tablegc.record_lease_request() SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off;

CREATE INDEX marks_of_schemas_by_home ON tablegc.marks (bound_home) WHERE relid::oid = 0::oid;

-- Binds the marks of schemas to their schemas again, if a restore or an upgrade has changed the
-- schemas' OIDs. Every lease of a schema calls this function, so it first looks only at the two ends
-- of an index.
CREATE OR REPLACE FUNCTION tablegc.bind_schema_marks() RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET enable_sort = off SET jit = off AS $$
DECLARE
  home oid := tablegc.schema_home();
  mark tablegc.marks;
BEGIN
  IF home = ALL (ARRAY((SELECT bound_home FROM tablegc.marks WHERE relid::oid = 0::oid ORDER BY bound_home LIMIT 1)
                       UNION ALL
                       (SELECT bound_home FROM tablegc.marks WHERE relid::oid = 0::oid ORDER BY bound_home DESC LIMIT 1))) THEN
    RETURN;
  END IF;
  FOR mark IN DELETE FROM tablegc.marks WHERE relid = 0 AND bound_home <> home RETURNING * LOOP
    mark.bound_relid := (SELECT oid FROM pg_namespace WHERE nspname = mark.seen_schema);
    CONTINUE WHEN mark.bound_relid IS NULL;
    mark.bound_home := home;
    IF mark.kind = 'lease' THEN
      mark.schema_name := '';  -- The lease may be another schema's, so it never makes this schema due.
    END IF;
    INSERT INTO tablegc.marks SELECT mark.* ON CONFLICT DO NOTHING;
  END LOOP;
END $$;
