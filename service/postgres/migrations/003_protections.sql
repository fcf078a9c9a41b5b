-- Protections live in the database. Each configuration stores what it excludes and demands, and each
-- quarantine carries its own terms and its flag. Sightings hold more evidence of use. An archive has
-- an owner and a proof. A hold can expire. Owners can ask why a table has gone, and ask for it back.
-- Notices and signposts tell them.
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
--
-- A hold now uses two more columns. ends_at is when the hold expires, and these views leave the hold
-- out from then on. source names the owner who has asked for the held table to be restored.
ALTER VIEW tablegc.valid_marks RENAME in_doubt TO flag_lifted;
ALTER VIEW tablegc.schema_marks RENAME in_doubt TO flag_lifted;
ALTER VIEW tablegc.present_marks RENAME in_doubt TO flag_lifted;

CREATE OR REPLACE VIEW tablegc.valid_marks AS
SELECT m.*, d.in_doubt
FROM tablegc.marks m,
     LATERAL (SELECT m.bound_home <> 'tablegc.marks'::regclass::oid
                     AND m.relid::oid = m.bound_relid) d(in_doubt)
WHERE (NOT d.in_doubt
       OR NOT EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                      WHERE c.oid = m.relid::oid
                        AND (n.nspname, c.relname) <> (m.seen_schema, m.seen_name)))
  AND (m.kind = 'hold' AND m.ends_at <= now()) IS NOT TRUE;

CREATE OR REPLACE VIEW tablegc.schema_marks AS
SELECT (2615::bigint << 32) + (CASE WHEN d.in_doubt THEN (SELECT oid FROM pg_namespace WHERE nspname = m.seen_schema)
                                    ELSE m.bound_relid END)::bigint AS id,
       m.*, d.in_doubt
FROM tablegc.marks m, LATERAL (SELECT m.bound_home <> (SELECT tablegc.schema_home())) d(in_doubt)
WHERE m.relid::oid = 0::oid AND (m.kind = 'hold' AND m.ends_at <= now()) IS NOT TRUE;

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
ALTER TABLE tablegc.ledger ADD owner name;  -- The role that owned the table. Null in earlier rows.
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

-- Records in the ledger what has happened to the mark `m`.
CREATE FUNCTION tablegc.record_mark(event text, m tablegc.marks, caller text, note text)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  INSERT INTO tablegc.ledger (run_id, bytes, relid, event, schema_name, table_name, caller, reason, source, note, kind, owner)
  SELECT 0, 0, m.bound_relid, $1, m.seen_schema, m.seen_name, $3, CASE m.kind WHEN 'hold' THEN 'held' ELSE 'leased' END, '', $4,
         CASE WHEN m.relid = 0 THEN 'schema' WHEN c.relkind = 'v' THEN 'view' WHEN c.relkind = 'm' THEN 'materialized_view'
              WHEN c.relkind = 'f' THEN 'foreign_table' ELSE 'table' END,
         pg_get_userbyid(coalesce(c.relowner, (SELECT nspowner FROM pg_namespace WHERE oid = m.bound_relid)))
  FROM (SELECT) one LEFT JOIN pg_class c ON c.oid = m.relid;
END $$;

-- Carries out a request to hold, restore, unhold or unlease, with the rights of its caller. `m` is
-- the mark that a hold would be. An owner can neither lift nor replace the hold of an operator, and
-- a new hold never ends sooner than the hold that it replaces.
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
    CONTINUE WHEN earlier.row_type <> m.row_type OR earlier.kind = 'lease' OR earlier.ends_at <= now();
    IF coalesce(earlier.ends_at, 'infinity') > m.ends_at THEN
      RAISE NOTICE '% already has a longer hold, which stays in place',
        concat_ws('.', quote_ident(m.seen_schema), quote_ident(nullif(m.seen_name, '')));
      m.ends_at := earlier.ends_at;
    END IF;
    m.source := coalesce(m.source, earlier.source);
    CONTINUE WHEN earlier.taken_by IS NOT NULL;
    IF request.verb = 'unhold' THEN
      RAISE insufficient_privilege USING
        MESSAGE = format('%s put this hold there, so only an operator can lift it',
                         CASE WHEN earlier.run_id > 0 THEN 'a restore' ELSE earlier.caller END);
    END IF;
    -- Without run_id it no longer counts as a restore's hold, so lifting those leaves it in place.
    SELECT earlier.since, earlier.caller, earlier.note, earlier.lost, NULL
    INTO m.since, m.caller, m.note, m.lost, m.taken_by;
  END LOOP;
  IF request.verb IN ('hold', 'restore') THEN
    -- Another session may have placed a hold since the DELETE began. That hold then keeps its caller
    -- and its note, and gets the later of the two ends.
    INSERT INTO tablegc.marks AS other SELECT m.* ON CONFLICT (relid, kind, bound_relid) DO UPDATE
    SET ends_at = nullif(greatest(coalesce(other.ends_at, 'infinity'), coalesce(excluded.ends_at, 'infinity')), 'infinity'),
        source = coalesce(excluded.source, other.source);
  ELSIF NOT FOUND THEN
    RETURN;
  END IF;
  PERFORM tablegc.record_mark(CASE request.verb WHEN 'unhold' THEN 'unheld' WHEN 'unlease' THEN 'unleased' ELSE 'held' END,
                              m, request.taken_by, request.note);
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
                            AND (relid <> 0 OR bound_relid = namesake.bound_relid)
                            AND coalesce(ends_at, 'infinity') >= coalesce(held.ends_at, 'infinity'));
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

-- What owners have been told about their tables, and the deliveries that have failed.
CREATE TABLE tablegc.notices (
  id bigint,                   -- As in present_marks.
  news text,                   -- upcoming, quarantined or flagged.
  details text,                -- If the table's name, owner or rule changes, a new notice is needed.
  rule text NOT NULL,          -- The rule that will take the table. Empty unless news is upcoming.
  promised interval NOT NULL,  -- How long after told_at that rule has promised to leave the table.
  told_at timestamptz,         -- Null until a delivery has succeeded.
  tried_at timestamptz NOT NULL,
  reserved_until timestamptz,  -- Set while some process is running the notify program.
  failure text,
  PRIMARY KEY (id, news, details)
);

-- A signpost is a view under the old name of a table in quarantine. The view has the table's columns,
-- but does not read the table. Every statement on it calls tablegc.refuse(), which raises an error.
--
-- The error aborts the caller's transaction, so the attempt cannot be stored in a row. Instead the
-- function first reads the signpost's counter, and the server counts that read despite the abort. The
-- counter is a materialized view in this schema, with one row. The function reads it with TABLESAMPLE,
-- which counts a row but no scan. Anything else that reads it, such as VACUUM FULL, counts one row and
-- one scan. So the rows minus the scans are the attempts.
CREATE TABLE tablegc.signposts (
  moved_to name,
  table_name name,
  schema_name name NOT NULL,
  counter name NOT NULL,
  placed_at timestamptz,  -- Null until the signpost has been put up.
  failure text,           -- Why it could not be put up, or could not be dropped.
  PRIMARY KEY (moved_to, table_name)
);
CREATE INDEX signposts_by_name ON tablegc.signposts (schema_name, table_name);

-- The trigger tells a signpost from other views. tablegc's queries on the catalog look for it too.
CREATE FUNCTION tablegc.is_signpost(relation oid) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = relation AND tgname = 'tablegc_signpost')
$$;

-- The signpost that reads this counter, under whatever name it has now. Null if it has been dropped.
CREATE FUNCTION tablegc.signpost_of(counter name) RETURNS regclass
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT ev_class::regclass
  FROM (SELECT classid, objid FROM pg_depend
        WHERE refclassid = 'pg_class'::regclass AND refobjid = to_regclass('tablegc.' || quote_ident(counter)) OFFSET 0) d,
       LATERAL (SELECT ev_class FROM pg_rewrite WHERE tableoid = d.classid AND oid = d.objid OFFSET 0) r
  WHERE tablegc.is_signpost(ev_class)
  ORDER BY 1 LIMIT 1
$$;

-- The relations that the reader may use, with their marks and their verdicts of the last survey.
-- tablegc.why() reads this view. A hold's note is shown only to the relation's owner.
CREATE VIEW tablegc.usable WITH (security_barrier) AS
SELECT c.oid AS relid, pg_catalog.format('%I.%I', n.nspname, c.relname) AS present_name,
       pg_catalog.pg_get_userbyid(c.relowner) AS owner, tablegc.is_managed(n.nspname) AS managed,
       h.caller AS held_by, h.ends_at AS held_until, h.source AS restore_asked_by,
       CASE WHEN pg_catalog.pg_has_role(c.relowner, 'USAGE') THEN h.note END AS note,
       greatest(l.ends_at, (SELECT b.ends_at FROM tablegc.heartbeats b WHERE b.owner = l.owner AND NOT l.released)) AS leased_until,
       o.state, o.reason, o.action, o.rule, o.due_at,
       (SELECT pg_catalog.format('%I.%I', d.parent_schema, d.parent_name) FROM tablegc.valid_marks d
        WHERE d.relid::oid = c.oid AND d.row_type::oid = c.reltype AND d.kind = 'quarantine' AND d.parent_bound <> ''
          AND NOT pg_catalog.starts_with(d.moved_to, 'tablegc_quarantine_') LIMIT 1) AS detaching_from
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN tablegc.valid_marks h ON h.relid::oid = c.oid AND h.row_type::oid = c.reltype AND h.kind = 'hold'
LEFT JOIN tablegc.valid_marks l ON l.relid::oid = c.oid AND l.row_type::oid = c.reltype AND l.kind = 'lease'
LEFT JOIN tablegc.outlook o ON o.id = c.oid::bigint AND o.name = pg_catalog.format('%I.%I', n.nspname, c.relname)
                           AND o.marked = (coalesce(h.kind, l.kind) IS NOT NULL)
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND pg_catalog.has_schema_privilege(n.oid, 'USAGE')
  AND (c.relkind <> 'v' OR NOT tablegc.is_signpost(c.oid))
  AND (pg_catalog.pg_has_role(c.relowner, 'USAGE') OR pg_catalog.has_table_privilege(c.oid, 'DELETE, TRUNCATE')
       OR pg_catalog.has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE'));

-- The relations of tablegc.usable that are in quarantine, by themselves or with their whole schema.
CREATE VIEW tablegc.usable_in_quarantine WITH (security_barrier) AS
SELECT c.oid AS relid, q.schema_name, coalesce(nullif(q.table_name, ''), c.relname) AS table_name,
       q.table_name = '' AS with_schema, q.since, q.since + q.keep_for AS ends_at, q.reason, q.source, q.stage,
       q.flag <> '' AND q.flag_lifted IS NOT TRUE AS flagged, nullif(q.refusal, '') AS refusal
FROM tablegc.present_marks q JOIN pg_namespace n ON n.nspname = q.moved_to,
     LATERAL (SELECT oid, relname FROM pg_class WHERE oid = q.relid::oid AND relnamespace = n.oid
              UNION ALL
              SELECT oid, relname FROM pg_class WHERE q.relid::oid = 0::oid AND relnamespace = n.oid) c
WHERE q.kind = 'quarantine' AND pg_catalog.starts_with(q.moved_to, 'tablegc_quarantine_')
  AND EXISTS (SELECT FROM tablegc.usable u WHERE u.relid = c.oid);

-- The drops of the reader's own tables.
CREATE VIEW tablegc.my_drops WITH (security_barrier) AS
SELECT schema_name, table_name, at, caller, nullif(run_id, 0::bigint) AS run_id
FROM tablegc.ledger
WHERE event IN ('dropped', 'dropped_by_hand')
  AND pg_catalog.pg_has_role((SELECT oid FROM pg_roles WHERE rolname = owner), 'USAGE');
GRANT SELECT ON tablegc.usable, tablegc.usable_in_quarantine, tablegc.my_drops TO PUBLIC;

-- The functions from here to tablegc.why() run with the rights of their caller. Those that take a
-- name set no search_path, because they have to read the name as the caller would.

-- The schemas and the relation that a name can mean, whether or not they exist.
CREATE FUNCTION tablegc.parse_name(name text, path name[], OUT schemas name[], OUT relation name)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT CASE cardinality(parts) WHEN 1 THEN path ELSE ARRAY[parts[cardinality(parts) - 1]::name] END,
         parts[cardinality(parts)]::name
  FROM parse_ident(name) parts
$$;

-- The relations in quarantine that once had this name, newest first.
CREATE FUNCTION tablegc.formerly(name text, path name[]) RETURNS SETOF regclass
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT relid::regclass FROM tablegc.usable_in_quarantine
  WHERE table_name = (tablegc.parse_name(name, path)).relation AND schema_name = ANY ((tablegc.parse_name(name, path)).schemas)
  ORDER BY since DESC
$$;

CREATE FUNCTION tablegc.hold(tbl regclass, note text, lasting interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  INSERT INTO tablegc.lease_requests (relid, verb, note, ends_at) VALUES (tbl, 'hold', $2, clock_timestamp() + lasting);
END $$;

CREATE FUNCTION tablegc.hold_schema(schema_name text, note text, lasting interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  INSERT INTO tablegc.lease_requests (relid, is_schema, verb, note, ends_at)
  VALUES (schema_name::regnamespace, true, 'hold', $2, clock_timestamp() + lasting);
END $$;

-- The next two overloads let a caller give a hold's duration, `lasting`, without giving a note.
CREATE FUNCTION tablegc.hold(tbl regclass, lasting interval) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS 'SELECT tablegc.hold(tbl, NULL, lasting)';
CREATE FUNCTION tablegc.hold_schema(schema_name text, lasting interval) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS 'SELECT tablegc.hold_schema(schema_name, NULL, lasting)';

-- Holds the relation of this name. If there is none, holds those in quarantine that had the name.
CREATE FUNCTION tablegc.hold(tbl text, note text DEFAULT NULL, lasting interval DEFAULT NULL) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  present pg_catalog.regclass;
BEGIN
  BEGIN
    present := pg_catalog.regclassin(tbl::pg_catalog.cstring);  -- Unlike a cast, this also reads an OID.
  EXCEPTION WHEN undefined_table OR invalid_schema_name THEN
    PERFORM tablegc.hold(former, note, lasting) FROM tablegc.formerly(tbl, pg_catalog.current_schemas(false)) former;
    IF FOUND THEN RETURN; END IF;
    RAISE;
  END;
  PERFORM tablegc.hold(present, note, lasting);
END $$;

CREATE FUNCTION tablegc.ask_for_restore(name text, present regclass, former regclass[]) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  chosen regclass := coalesce((SELECT relid FROM tablegc.usable_in_quarantine WHERE relid = present), former[1]);
BEGIN
  IF chosen IS NULL THEN
    RAISE undefined_table USING MESSAGE = format('no table %s that you may use is in quarantine', name),
      HINT = format('SELECT tablegc.why(%L) says what has become of it.', name);
  END IF;
  IF cardinality(former) > 1 THEN
    RAISE ambiguous_alias USING MESSAGE = format('%s tables in quarantine were named %s', cardinality(former), name),
      HINT = format('Give one of their present names. The newest comes first: %s.', array_to_string(former, ', '));
  END IF;
  INSERT INTO tablegc.lease_requests (relid, verb, note) VALUES (chosen, 'restore', 'its owner has asked for it back');
  RETURN format('%s is held now. The tablegc service, or its next run, will restore it. '
                'SELECT tablegc.why(%L) shows how far that has got.', name, name);
END $$;

-- Asks for a table to be restored from quarantine, by its former or its present name.
CREATE FUNCTION tablegc.restore(tbl text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN tablegc.ask_for_restore(tbl, pg_catalog.to_regclass(tbl),
                                 ARRAY(SELECT tablegc.formerly(tbl, pg_catalog.current_schemas(false))));
END $$;

CREATE FUNCTION tablegc.in_utc(at timestamptz) RETURNS text LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI "UTC"')
$$;

-- Says what will happen to one relation. Returns null unless the caller may use the relation.
CREATE FUNCTION tablegc.explain(relation regclass) RETURNS text LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
  t tablegc.usable;
  q tablegc.usable_in_quarantine;
  hold text;
  because text;
BEGIN
  SELECT * FROM tablegc.usable WHERE relid = relation INTO t;
  IF NOT FOUND THEN RETURN NULL; END IF;
  hold := 'held by ' || t.held_by || concat(' until ' || tablegc.in_utc(t.held_until), ' (' || nullif(t.note, '') || ')');
  because := replace(t.reason, '_', ' ');
  SELECT * FROM tablegc.usable_in_quarantine WHERE relid = relation INTO q;
  IF FOUND THEN
    RETURN concat_ws(' ',
      format('%I.%I is in quarantine as %s. %s moved it there at %s.', q.schema_name, q.table_name, t.present_name,
             CASE WHEN q.reason = 'lease_ended' THEN 'The end of its lease' WHEN q.source = 'sweep' THEN 'A sweep'
                  WHEN q.source IN ('', 'by hand') THEN 'An operator' ELSE 'Rule ' || q.source END, tablegc.in_utc(q.since)),
      CASE WHEN q.refusal IS NOT NULL THEN format('Its restore has failed: %s.', q.refusal)
           WHEN t.restore_asked_by IS NOT NULL OR q.stage = 'returning' THEN 'It is waiting to be restored, and will not be dropped.'
           WHEN hold IS NOT NULL THEN format('It will not be dropped while it is %s.', hold)
           WHEN t.reason = 'held' THEN 'It will not be dropped while its schema, or a table that goes with it, is held.'
           WHEN q.flagged OR t.state = 'flagged' THEN 'It has been flagged as needed, so it will not be dropped.'
           WHEN t.reason NOT IN ('quarantined', 'quarantine_ended') THEN format('Something prevents its drop for now (%s).', because)
           ELSE format('It can be dropped from %s on.', tablegc.in_utc(coalesce(t.due_at, q.ends_at))) END,
      CASE WHEN t.restore_asked_by IS NULL
           THEN format('Its owner, role %I, can get it back with: SELECT tablegc.restore(%L);', t.owner,
                       format('%I.%I', q.schema_name, q.table_name)) END);
  END IF;
  IF t.detaching_from IS NOT NULL THEN
    RETURN concat_ws(' ',
      format('A run has begun to detach %s, so its rows may be missing from %s.', t.present_name, t.detaching_from),
      'If that run has been killed, the tablegc service, or its next run, attaches the partition again.',
      CASE WHEN hold IS NOT NULL THEN format('It will not be dropped while it is %s.', hold)
           ELSE format('Its owner, role %I, can keep it with: SELECT tablegc.hold(%L);', t.owner, t.present_name) END);
  END IF;
  RETURN t.present_name || CASE
    WHEN hold IS NOT NULL THEN format(' stays, because it is %s.', hold)
    WHEN t.leased_until > now() THEN format(' is leased until %s, and is due from then on.', tablegc.in_utc(t.leased_until))
    WHEN t.state IS NULL AND NOT t.managed THEN ' is in a schema that no configuration of tablegc manages.'
    WHEN t.state IS NULL THEN ' has no verdict yet. The next survey gives it one, if it is a table or a rule selects it.'
    WHEN t.state = 'held' THEN ' stays, because its parent or its schema is held.'
    WHEN t.state = 'blocked' THEN format(' is due, but something prevents its removal (%s).', because)
    WHEN t.state = 'reported' THEN format(' stays. It meets rule %s, which only reports.', t.rule)
    WHEN t.reason = 'no_rule' THEN ' stays, because no rule selects it.'
    WHEN t.due_at IS NULL OR t.action IS NULL OR t.action = 'report' THEN format(' stays (%s).', because)
    ELSE format(' can be %s from %s on, %s. Its owner, role %I, can keep it with: SELECT tablegc.hold(%L);',
                CASE t.action WHEN 'drop' THEN 'dropped' ELSE 'quarantined' END, tablegc.in_utc(t.due_at),
                coalesce('by rule ' || t.rule, 'because a lease has ended'), t.owner, t.present_name) END;
END $$;

CREATE FUNCTION tablegc.explain(name text, present regclass, path name[]) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT coalesce(
    (SELECT string_agg(tablegc.explain(relation), E'\n')
     FROM (SELECT present UNION ALL SELECT tablegc.formerly(name, path)) found(relation)),
    (SELECT format('%I.%I was dropped at %s by %s%s.', schema_name, table_name, tablegc.in_utc(at), caller,
                   ', in run ' || run_id || ' of tablegc')
     FROM tablegc.my_drops
     WHERE table_name = (tablegc.parse_name(name, path)).relation::text AND schema_name = ANY ((tablegc.parse_name(name, path)).schemas::text[])
     ORDER BY at DESC LIMIT 1),
    format('tablegc knows of no table %s that you may use.', name))
$$;

-- Says what has happened or will happen to a table, by its present or its former name.
CREATE FUNCTION tablegc.why(tbl text) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN tablegc.explain(tbl, pg_catalog.to_regclass(tbl), pg_catalog.current_schemas(false));
END $$;
CREATE FUNCTION tablegc.why(tbl regclass) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS 'SELECT tablegc.why(tbl::text)';

-- Counts an attempt to use a signpost, and raises the error that says where the table is. `moved` is
-- the table's name in quarantine. A role that may not use the table learns nothing, and its attempt
-- is not counted.
--
-- The function is declared IMMUTABLE so that the planner calls it. A statement then fails even if it
-- would touch no row. For an INSERT, the call comes from the default of the signpost's last column,
-- and so precedes the planner's search for the index of an ON CONFLICT clause.
CREATE FUNCTION tablegc.refuse(counter regclass, moved text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  explanation text := tablegc.explain(to_regclass(moved));
BEGIN
  IF to_regclass(moved) IS NULL AND has_table_privilege(counter, 'SELECT') THEN
    RAISE undefined_table USING MESSAGE = format('table %s is no longer in quarantine', (parse_ident(moved))[2]),
      HINT = 'tablegc.why() says what has become of it.';
  END IF;
  IF explanation IS NULL OR NOT has_table_privilege(counter, 'SELECT') THEN
    RAISE insufficient_privilege USING MESSAGE = format('permission denied for table %s', (parse_ident(moved))[2]);
  END IF;
  EXECUTE format('SELECT FROM %s TABLESAMPLE SYSTEM (100)', counter);
  IF to_regproc('pg_stat_force_next_flush') IS NOT NULL THEN
    PERFORM pg_stat_force_next_flush();
  END IF;
  RAISE object_not_in_prerequisite_state USING MESSAGE = explanation,
    DETAIL = 'This attempt flags the table as needed, so tablegc will not drop it.';
END $$;

-- COPY is not planned, so a trigger refuses it.
CREATE FUNCTION tablegc.refuse_write() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM tablegc.refuse(TG_ARGV[0]::regclass, TG_ARGV[1]);
  RETURN NULL;
END $$;

GRANT EXECUTE ON FUNCTION tablegc.is_signpost, tablegc.signpost_of, tablegc.refuse, tablegc.refuse_write,
  tablegc.hold(regclass, interval), tablegc.hold_schema(text, interval), tablegc.why(regclass),
  tablegc.parse_name, tablegc.formerly, tablegc.hold(regclass, text, interval),
  tablegc.hold_schema(text, text, interval), tablegc.hold(text, text, interval), tablegc.ask_for_restore, tablegc.restore,
  tablegc.in_utc, tablegc.explain(regclass), tablegc.explain(text, regclass, name[]), tablegc.why(text) TO PUBLIC;

-- Checks a request with the rights of the role that has made it.
CREATE OR REPLACE FUNCTION tablegc.check_lease_request()
RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  what text;
  its_owner oid;
  lockable boolean;
  q tablegc.usable_in_quarantine;
BEGIN
  -- A signpost stands for its table, which can be held. A job must not lease it by mistake.
  IF NOT NEW.is_schema AND tablegc.is_signpost(NEW.relid) THEN
    IF (NEW.verb IN ('hold', 'unhold', 'restore')) IS NOT TRUE THEN
      RAISE wrong_object_type USING MESSAGE = format('%s is only the signpost of a table in quarantine', NEW.relid::regclass),
        HINT = format('SELECT tablegc.why(%L) says more.', NEW.relid::regclass);
    END IF;
    NEW.relid := coalesce((SELECT tablegc.formerly(NEW.relid::regclass::text, '{}') LIMIT 1)::oid, NEW.relid);
  END IF;
  what := CASE WHEN NEW.is_schema THEN 'schema ' || NEW.relid::regnamespace ELSE NEW.relid::regclass::text END;
  SELECT nspowner, false FROM pg_namespace WHERE NEW.is_schema AND oid = NEW.relid
  UNION ALL
  SELECT relowner, relkind IN ('r', 'p') FROM pg_class
  WHERE NOT NEW.is_schema AND oid = NEW.relid AND relkind IN ('r', 'p', 'v', 'm', 'f')
  INTO its_owner, lockable;
  IF its_owner IS NULL THEN
    RAISE wrong_object_type USING MESSAGE = format('%s is not a table or a view', what);
  END IF;
  IF NOT pg_has_role(its_owner, 'USAGE') THEN
    RAISE insufficient_privilege USING MESSAGE = format('only the owner of %s can %s it', what, NEW.verb);
  END IF;
  -- Either a batch that has the object finishes first and this request fails, or the batch sees the
  -- new mark. LOCK can take only a table by itself, so for other objects batches respect an
  -- advisory lock.
  IF lockable THEN
    EXECUTE format('LOCK TABLE ONLY %s IN ACCESS SHARE MODE', what);
  ELSE
    PERFORM pg_advisory_xact_lock_shared(x'74626763'::int + 1 + NEW.is_schema::int, NEW.relid::int);
  END IF;
  NEW.taken_by := format('role %I', current_user)
                  || CASE WHEN session_user = current_user THEN '' ELSE format(', logged in as %I', session_user) END;
  IF octet_length(NEW.note) > 1000 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'the note must not be longer than 1000 bytes';
  END IF;
  IF NEW.verb = 'hold' AND NEW.ends_at - now() NOT BETWEEN '1 second' AND '101 years' THEN
    RAISE invalid_parameter_value USING MESSAGE = 'a hold that expires must last from a second to 100 years';
  END IF;
  IF NEW.verb = 'restore' THEN
    SELECT * FROM tablegc.usable_in_quarantine WHERE NOT NEW.is_schema AND relid = NEW.relid INTO q;
    IF NOT FOUND THEN
      RAISE object_not_in_prerequisite_state USING MESSAGE = format('%s is not in quarantine', what);
    END IF;
    -- A restore must not give the caller a name that the caller could not have taken.
    IF (CASE WHEN q.with_schema THEN has_database_privilege(current_database(), 'CREATE')
             ELSE has_schema_privilege(to_regnamespace(quote_ident(q.schema_name)), 'CREATE') END) IS NOT TRUE THEN
      RAISE insufficient_privilege USING
        MESSAGE = format('you may not create %I.%I, so only an operator can restore it', q.schema_name, q.table_name),
        HINT = 'tablegc.hold() keeps it from being dropped meanwhile.';
    END IF;
  END IF;
  IF NEW.verb IN ('hold', 'restore', 'unhold', 'unlease') THEN
    RETURN NEW;
  END IF;
  NEW.verb := 'lease';
  IF (NEW.ttl > '0' AND NEW.ttl <= '100 years' AND NEW.ends_at - now() BETWEEN '-1 day' AND '102 years'
      AND coalesce(NEW.keep_for, '0') BETWEEN '0' AND '100 years') IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'ttl must be positive, keep_for not negative, and neither over 100 years';
  END IF;
  IF octet_length(NEW.owner) > 256 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'owner must not be longer than 256 bytes';
  END IF;
  IF NOT NEW.take_along <@ ARRAY['partitions', 'views'] THEN
    RAISE invalid_parameter_value USING MESSAGE = 'take_along may list only: partitions, views';
  END IF;
  RETURN NEW;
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
    RAISE undefined_object USING MESSAGE = 'the table or schema has just been dropped, renamed or moved';
  END IF;
  IF NEW.is_schema THEN
    PERFORM tablegc.bind_schema_marks();
  END IF;
  IF NEW.verb <> 'lease' THEN
    SELECT t.relid, t.reltype, NEW.relid, t.home, t.nspname, t.relname, clock_timestamp(), NEW.taken_by, NEW.taken_by, NEW.note, false
    INTO hold.relid, hold.row_type, hold.bound_relid, hold.bound_home, hold.seen_schema, hold.seen_name, hold.since,
         hold.caller, hold.taken_by, hold.note, hold.released;
    hold.ends_at := CASE NEW.verb WHEN 'hold' THEN NEW.ends_at END;
    hold.source := CASE NEW.verb WHEN 'restore' THEN NEW.taken_by END;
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
    RAISE insufficient_privilege USING MESSAGE = 'schema public cannot be leased, because tablegc never removes it';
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
