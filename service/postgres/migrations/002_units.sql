-- Trees and schemas go and return as units. Each column of a mark has one meaning, and the cost model's numbers
-- have names. Only the role that code runs as can lease a table.
--
-- Where there are event triggers, this runs with the role's own search_path after pg_catalog. So
-- every operator and function here matches one of pg_catalog's exactly, or runs in a block that
-- sets the path.

DROP VIEW tablegc.valid_marks;
ALTER TABLE tablegc.marks
  ADD since timestamptz,    -- Hold, quarantine.
  ADD caller text,          -- Who asked for the hold, the lease or the restore.
  ADD taken_by text,        -- Who took the lease, also one that led to quarantine; or the hold, if in SQL.
  ADD ends_at timestamptz,  -- Lease.
  ADD owner text,           -- Lease: the job whose heartbeat renews it.
  ADD take_along text[],    -- Lease.
  -- The rest are for quarantine.
  ADD moved_to name,        -- The schema where it is: its own, until it has followed its root.
  ADD stage text,           -- leaving, quarantined, dropping or returning.
  ADD reason text,          -- What made it due, as in the ledger.
  ADD source text,
  ADD unit_size bigint,     -- The tables that its unit had when its present stage began.
  ADD lost bigint,          -- Those that it had lost by then. A restore passes it on to its hold.
  ADD new_schema name,      -- The name to return under, if that is not its old one.
  ADD new_name name,
  ADD alone boolean,        -- It returns without being attached to its old parent.
  ADD refusal text,         -- Why it could not return.
  ADD archive_to text,      -- Where it has to be archived, as this rule said when it left.
  ADD archived_by text,
  ALTER released SET DEFAULT false;
DO $$ DECLARE path text := current_setting('search_path'::text); BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  UPDATE tablegc.marks
  SET since = CASE WHEN kind <> 'lease' THEN at END,
      ends_at = CASE kind WHEN 'lease' THEN at END,
      owner = CASE kind WHEN 'lease' THEN holder END,
      caller = CASE kind WHEN 'hold' THEN holder WHEN 'lease' THEN note END,
      note = CASE kind WHEN 'hold' THEN note END,
      -- A lease had 'drop' whether or not anyone had named it. Null leaves it to the rules.
      action = CASE kind WHEN 'lease' THEN nullif(action, 'drop') WHEN 'quarantine' THEN 'quarantine' END,
      keep_for = CASE WHEN kind <> 'lease' OR action <> 'drop' THEN keep_for END,
      moved_to = CASE kind WHEN 'quarantine' THEN holder END,
      stage = CASE kind WHEN 'quarantine' THEN 'quarantined' END,
      reason = CASE kind WHEN 'quarantine' THEN 'rule' END;
  PERFORM set_config('search_path', path, true);
END $$;
ALTER TABLE tablegc.marks
  DROP at,
  DROP holder,
  ADD CONSTRAINT has_the_columns_of_its_kind CHECK (
    CASE kind WHEN 'hold' THEN (since, caller) IS NOT NULL
              WHEN 'lease' THEN (ends_at, owner, ttl) IS NOT NULL
              WHEN 'quarantine' THEN (since, moved_to, keep_for, stage, action) IS NOT NULL END);
CREATE INDEX marks_by_owner ON tablegc.marks (owner) WHERE kind = 'lease';
CREATE INDEX marks_by_parent ON tablegc.marks (parent) WHERE kind = 'quarantine';
CREATE INDEX marks_by_origin ON tablegc.marks (table_name) WHERE kind = 'quarantine';
CREATE INDEX marks_that_hold ON tablegc.marks (since) WHERE kind = 'hold';
CREATE INDEX marks_that_return ON tablegc.marks (since) WHERE stage = 'returning';

-- After a restore, a mark whose OID is unchanged is in doubt. It counts only if the name fits too,
-- and even then a lease in doubt never makes its table due.
CREATE VIEW tablegc.valid_marks AS
SELECT m.*, d.in_doubt
FROM tablegc.marks m,
     LATERAL (SELECT m.bound_home <> 'tablegc.marks'::regclass::oid
                     AND m.relid::oid = m.bound_relid) d(in_doubt)
WHERE NOT d.in_doubt
   OR NOT EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                  WHERE c.oid = m.relid::oid
                    AND (n.nspname, c.relname) <> (m.seen_schema, m.seen_name));

-- A schema's mark has 0 for relid and row_type, and the schema's OID in bound_relid. pg_upgrade
-- refuses columns of type regnamespace, and like a restore it gives schemas new OIDs. So bound_home
-- has this number, which changes with either, and a mark from another home goes by the schema's name.
CREATE FUNCTION tablegc.schema_home() RETURNS oid LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT hashtext(concat_ws(' ', 'tablegc.marks'::regclass::oid, 'tablegc'::regnamespace::oid,
                            current_setting('server_version_num')::int / 10000))::oid
$$;

CREATE FUNCTION tablegc.bind_schema_marks() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  home oid := tablegc.schema_home();
  mark tablegc.marks;
BEGIN
  FOR mark IN DELETE FROM tablegc.marks WHERE relid = 0 AND bound_home <> home RETURNING * LOOP
    mark.bound_relid := (SELECT oid FROM pg_namespace WHERE nspname = mark.seen_schema);
    CONTINUE WHEN mark.bound_relid IS NULL;
    mark.bound_home := home;
    IF mark.kind = 'lease' THEN
      mark.schema_name := '';  -- It may be another schema's, so it never makes this one due.
    END IF;
    INSERT INTO tablegc.marks SELECT mark.* ON CONFLICT DO NOTHING;
  END LOOP;
END $$;

-- The upper half of an id is the OID of pg_namespace for a schema, and 0 for a relation.
CREATE VIEW tablegc.schema_marks AS
SELECT (2615::bigint << 32) + (CASE WHEN d.in_doubt THEN (SELECT oid FROM pg_namespace WHERE nspname = m.seen_schema)
                                    ELSE m.bound_relid END)::bigint AS id,
       m.*, d.in_doubt
FROM tablegc.marks m, LATERAL (SELECT m.bound_home <> (SELECT tablegc.schema_home())) d(in_doubt)
WHERE m.relid::oid = 0::oid;

-- The marks of all that still exists.
CREATE VIEW tablegc.present_marks AS
SELECT relid::oid::bigint AS id, * FROM tablegc.valid_marks m
WHERE (SELECT reltype FROM pg_class WHERE oid = m.relid::oid) = m.row_type::oid
UNION ALL
SELECT * FROM tablegc.schema_marks m
WHERE (SELECT true FROM pg_namespace WHERE oid = (m.id & 4294967295)::oid);

-- The way from tablegc.lease() and its kin into the marks. It never keeps a row. A SECURITY DEFINER function
-- cannot know which role called it, so a first trigger checks each row as that role, and a second
-- then records it with our rights.
CREATE TABLE tablegc.lease_requests (
  relid oid,
  ends_at timestamptz,
  ttl interval,
  owner text,        -- This and the next two leave an existing lease's as they are if they are null.
  keep_for interval,
  take_along text[],
  is_schema boolean NOT NULL DEFAULT false,
  verb text NOT NULL DEFAULT 'lease',  -- Or hold, unhold or unlease, which have no times.
  note text,
  taken_by text  -- The first trigger sets it.
);

ALTER TABLE tablegc.control ADD min_lease interval, ADD max_lease interval;

CREATE FUNCTION tablegc.is_managed(schema_name name) RETURNS boolean
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  SELECT schema_name !~ '^(pg_|tablegc_quarantine_|(tablegc|information_schema)$)' AND EXISTS (
    SELECT FROM tablegc.control, unnest(managed_schemas) glob
    WHERE schema_name LIKE translate(regexp_replace(glob, E'([\\\\%_])', E'\\\\\\1', 'g'), '*?', '%_'))
$$;
GRANT EXECUTE ON FUNCTION tablegc.is_managed(name) TO PUBLIC;

CREATE FUNCTION tablegc.check_lease_request()
RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  what text := CASE WHEN NEW.is_schema THEN 'schema ' || NEW.relid::regnamespace ELSE NEW.relid::regclass::text END;
  its_owner oid;
  lockable boolean;
BEGIN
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
  -- Either a batch that has it finishes first and this fails, or the batch sees the lease. LOCK
  -- takes nothing but tables on their own, so for the rest batches respect an advisory lock.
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
  IF NEW.verb IN ('hold', 'unhold', 'unlease') THEN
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

-- Carries out a request that is for no lease, with the rights of its caller. `m` is the mark that a
-- hold would be. An owner can neither lift nor replace the hold of an operator.
CREATE FUNCTION tablegc.change_mark(request tablegc.lease_requests, m tablegc.marks)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  earlier tablegc.marks;
BEGIN
  m.kind := CASE request.verb WHEN 'unlease' THEN 'lease' ELSE 'hold' END;
  FOR earlier IN DELETE FROM tablegc.marks
             WHERE (relid, kind) = (m.relid, m.kind) AND (m.relid <> 0 OR bound_relid = m.bound_relid) RETURNING *
  LOOP
    CONTINUE WHEN earlier.row_type <> m.row_type OR earlier.kind = 'lease' OR earlier.taken_by IS NOT NULL;
    IF request.verb = 'unhold' THEN
      RAISE insufficient_privilege USING
        MESSAGE = format('%s put this hold there, so only an operator can lift it', earlier.caller);
    END IF;
    SELECT earlier.since, earlier.caller, earlier.note, earlier.lost, earlier.run_id, NULL
    INTO m.since, m.caller, m.note, m.lost, m.run_id, m.taken_by;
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

CREATE FUNCTION tablegc.record_lease_request()
RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  t record;
  hold tablegc.marks;
  least_ttl interval;
  most_ttl interval;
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
    RETURN NULL;
  END IF;

  SELECT min_lease, max_lease INTO least_ttl, most_ttl FROM tablegc.control;
  IF NEW.ttl < least_ttl THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('a lease of %s is too short: min_lease is %s', NEW.ttl, justify_hours(least_ttl)),
      HINT = 'Spell the unit out, as in ''30 days''. A bare number is seconds, and m is minutes.';
  END IF;
  -- A day has 25 hours when the clocks go back.
  IF NEW.ttl > most_ttl OR NEW.ends_at > clock_timestamp() + most_ttl + interval '1 hour' THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('a lease of %s is too long: max_lease is %s', NEW.ttl, justify_hours(most_ttl));
  END IF;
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
                                  keep_for, take_along, taken_by)
  VALUES (t.relid, 'lease', t.reltype, NEW.relid, t.home, t.nspname, t.relname,
          t.nspname, t.relname, NEW.ends_at, coalesce(NEW.owner, ''), NEW.ttl,
          CASE WHEN NEW.keep_for IS NOT NULL THEN 'quarantine' END, NEW.keep_for,
          ARRAY(SELECT DISTINCT unnest(NEW.take_along)), NEW.taken_by)
  ON CONFLICT (relid, kind, bound_relid) DO UPDATE
  SET (bound_home, seen_schema, seen_name, schema_name, table_name, ends_at, ttl, released, owner,
       action, keep_for, take_along, taken_by)
    = (excluded.bound_home, excluded.seen_schema, excluded.seen_name, excluded.schema_name,
       excluded.table_name, excluded.ends_at, excluded.ttl, false, coalesce(NEW.owner, m.owner),
       coalesce(excluded.action, m.action), coalesce(NEW.keep_for, m.keep_for),
       CASE WHEN NEW.take_along IS NULL THEN m.take_along ELSE excluded.take_along END, NEW.taken_by);
  RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION tablegc.record_lease_request() FROM PUBLIC;

-- They fire in the order of their names, whatever session_replication_role says.
CREATE TRIGGER a_check BEFORE INSERT ON tablegc.lease_requests
FOR EACH ROW EXECUTE FUNCTION tablegc.check_lease_request();
CREATE TRIGGER b_record BEFORE INSERT ON tablegc.lease_requests
FOR EACH ROW EXECUTE FUNCTION tablegc.record_lease_request();
ALTER TABLE tablegc.lease_requests ENABLE ALWAYS TRIGGER a_check, ENABLE ALWAYS TRIGGER b_record;
GRANT INSERT ON tablegc.lease_requests TO PUBLIC;

-- A hold also covers descendants and members, which its taker has not locked. So it passes the gate
-- like one from the API, but only as it commits: an open transaction then delays no batch.
CREATE FUNCTION tablegc.pass_gate()
RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  LOCK tablegc.gate IN ROW EXCLUSIVE MODE;
  RETURN NULL;
END $$;
REVOKE EXECUTE ON FUNCTION tablegc.pass_gate() FROM PUBLIC;
CREATE CONSTRAINT TRIGGER hold_in_sql AFTER INSERT ON tablegc.marks INITIALLY DEFERRED FOR EACH ROW
WHEN (NEW.kind = 'hold'::text AND pg_trigger_depth() > 0) EXECUTE FUNCTION tablegc.pass_gate();
ALTER TABLE tablegc.marks ENABLE ALWAYS TRIGGER hold_in_sql;

CREATE FUNCTION tablegc.hold(tbl regclass, note text DEFAULT NULL) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb, note) VALUES (tbl, false, 'hold', $2); END $$;
CREATE FUNCTION tablegc.hold_schema(schema_name text, note text DEFAULT NULL) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb, note) VALUES (schema_name::regnamespace, true, 'hold', $2); END $$;
CREATE FUNCTION tablegc.unhold(tbl regclass) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb) VALUES (tbl, false, 'unhold'); END $$;
CREATE FUNCTION tablegc.unhold_schema(schema_name text) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb) VALUES (schema_name::regnamespace, true, 'unhold'); END $$;
CREATE FUNCTION tablegc.unlease(tbl regclass) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb) VALUES (tbl, false, 'unlease'); END $$;
CREATE FUNCTION tablegc.unlease_schema(schema_name text) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb) VALUES (schema_name::regnamespace, true, 'unlease'); END $$;
GRANT EXECUTE ON FUNCTION tablegc.hold, tablegc.unhold, tablegc.unlease,
  tablegc.hold_schema, tablegc.unhold_schema, tablegc.unlease_schema, tablegc.schema_home TO PUBLIC;

-- A job that has leased a name may release it once too often. That must not end the quarantine of an
-- earlier table of that name, so that one counts as leased too from then on.
CREATE FUNCTION tablegc.note_namesakes() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  UPDATE tablegc.marks SET taken_by = concat(NEW.taken_by, ', for a later table of this name')
  WHERE kind = 'quarantine' AND (schema_name, table_name) = (NEW.seen_schema, NEW.seen_name) AND taken_by = '';
  RETURN NULL;
END $$;
CREATE TRIGGER namesakes AFTER INSERT ON tablegc.marks FOR EACH ROW
WHEN (NEW.kind = 'lease'::text) EXECUTE FUNCTION tablegc.note_namesakes();
ALTER TABLE tablegc.marks ENABLE ALWAYS TRIGGER namesakes;

-- The last survey's verdicts, for my_tables. No decision rests on them.
CREATE TABLE tablegc.outlook (
  id bigint PRIMARY KEY,  -- As in present_marks.
  name text NOT NULL,
  known_as text,          -- In quarantine, the name that it had.
  state text NOT NULL,
  reason text NOT NULL,
  action text,
  rule text,
  due_at timestamptz,
  marked boolean NOT NULL -- It had a hold or a lease of its own.
);

-- What will happen to the reader's own tables. Marks count at once, and the rest as of the last survey.
CREATE VIEW tablegc.my_tables WITH (security_barrier) AS
WITH marks AS MATERIALIZED (TABLE tablegc.present_marks),
managed AS MATERIALIZED (SELECT oid FROM pg_namespace WHERE tablegc.is_managed(nspname)),
mine(id, name, kind, owner, managed) AS (
  SELECT c.oid::bigint, pg_catalog.format('%I.%I', n.nspname, c.relname),
         CASE relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized_view' WHEN 'f' THEN 'foreign_table' ELSE 'table' END,
         relowner, relkind IN ('r', 'p') AND n.oid IN (TABLE managed)
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
  UNION ALL
  SELECT (2615::bigint << 32) + oid::bigint, pg_catalog.quote_ident(nspname), 'schema', nspowner, false FROM pg_namespace)
SELECT coalesce(o.known_as, pg_catalog.quote_ident(q.schema_name) || coalesce('.' || pg_catalog.quote_ident(nullif(q.table_name, '')), ''), t.name) AS name,
       coalesce(own.state, o.state, 'unknown') AS state,
       coalesce(own.state, o.reason, 'not_surveyed') AS reason,
       CASE own.state WHEN 'held' THEN NULL WHEN 'leased' THEN lease.ends_at WHEN 'quarantined' THEN q.since + q.keep_for
                      ELSE o.due_at END AS due_at,
       CASE own.state WHEN 'held' THEN NULL WHEN 'quarantined' THEN 'drop' ELSE coalesce(l.action, o.action) END AS action,
       o.rule, t.kind, pg_catalog.pg_get_userbyid(t.owner) AS owner, h.note, t.name AS present_name
FROM mine t
LEFT JOIN marks h ON h.id = t.id AND h.kind = 'hold'
LEFT JOIN marks l ON l.id = t.id AND l.kind = 'lease'
LEFT JOIN marks q ON q.id = t.id AND q.kind = 'quarantine'
LEFT JOIN tablegc.heartbeats b ON b.owner = l.owner AND NOT l.released
LEFT JOIN tablegc.outlook o ON o.id = t.id AND o.name = t.name AND o.marked = (coalesce(h.id, l.id) IS NOT NULL),
LATERAL (SELECT greatest(l.ends_at, b.ends_at)) lease(ends_at),
LATERAL (SELECT CASE WHEN h.id IS NOT NULL THEN 'held'
                     WHEN lease.ends_at > now() OR l.id IS NOT NULL AND o.id IS NULL THEN 'leased'
                     WHEN q.id IS NOT NULL AND o.id IS NULL THEN 'quarantined' END) own(state)
WHERE pg_catalog.pg_has_role(t.owner, 'USAGE')
  AND (t.managed OR coalesce(h.id, l.id, q.id) IS NOT NULL OR t.id IN (SELECT id FROM tablegc.outlook));
GRANT SELECT ON tablegc.my_tables TO PUBLIC;

-- The same as the other tablegc.lease(), with what goes along when the lease ends. keep_for is the
-- fourth in both, or a call with four literals could mean either.
CREATE FUNCTION tablegc.lease(tbl regclass, ttl interval, take_along text[],
                              keep_for interval DEFAULT NULL, owner text DEFAULT NULL)
RETURNS timestamptz LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  lease_end timestamptz := clock_timestamp() + ttl;
BEGIN
  
  INSERT INTO tablegc.lease_requests VALUES (tbl, lease_end, ttl, owner, keep_for, take_along);
  RETURN lease_end;
END $$;
GRANT EXECUTE ON FUNCTION tablegc.lease(regclass, interval, text[], interval, text) TO PUBLIC;

-- Leases a whole schema, or renews its lease, and returns the end. The name is read as in SQL.
CREATE FUNCTION tablegc.lease_schema(schema_name text, ttl interval, owner text DEFAULT NULL,
                                     keep_for interval DEFAULT NULL)
RETURNS timestamptz LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  lease_end timestamptz := clock_timestamp() + ttl;
BEGIN
  INSERT INTO tablegc.lease_requests VALUES (schema_name::regnamespace, lease_end, ttl, owner, keep_for, NULL, true);
  RETURN lease_end;
END $$;
GRANT EXECUTE ON FUNCTION tablegc.lease_schema(text, interval, text, interval) TO PUBLIC;

CREATE OR REPLACE FUNCTION tablegc.lease(tbl regclass, ttl interval, owner text DEFAULT NULL,
                                         keep_for interval DEFAULT NULL)
RETURNS timestamptz LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT tablegc.record_lease(tbl, ttl, owner, keep_for)
$$;

CREATE OR REPLACE FUNCTION tablegc.record_lease(tbl regclass, ttl interval, owner text, keep_for interval)
RETURNS timestamptz LANGUAGE plpgsql SECURITY INVOKER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  lease_end timestamptz := clock_timestamp() + ttl;
BEGIN
  INSERT INTO tablegc.lease_requests VALUES (tbl, lease_end, ttl, owner, keep_for, NULL);
  RETURN lease_end;
END $$;

ALTER TABLE tablegc.sightings
  ADD usage_writes bigint,
  ADD catalog oid NOT NULL DEFAULT 0,  -- Of relid. 0 for a table or a view.
  DROP CONSTRAINT sightings_pkey,
  ADD PRIMARY KEY (relid, catalog);

ALTER TABLE tablegc.requests ALTER relids TYPE bigint[];

-- What it has done to things other than tables: a figure, a kind and a count each.
ALTER TABLE tablegc.runs ADD others jsonb NOT NULL DEFAULT '[]';

-- No transaction with this id or a later one had ended when idle_since was stored, or in quarantine
-- when the batch that moved it began its checks.
ALTER TABLE tablegc.sightings
  ADD idle_xid xid8 NOT NULL DEFAULT coalesce(pg_catalog.pg_current_xact_id_if_assigned(),
                                              pg_catalog.pg_snapshot_xmax(pg_catalog.pg_current_snapshot()));

-- Every table that was in the schemas that match the glob at that time has a sighting.
CREATE TABLE tablegc.surveys (
  schema_glob text PRIMARY KEY,
  at timestamptz NOT NULL
);

-- The start of the server that was last reported to. Another one may lack the latest runs.
-- It is null until a service has reported in.
ALTER TABLE tablegc.control ADD server_started timestamptz;
UPDATE tablegc.control SET server_started = pg_postmaster_start_time() WHERE pg_catalog.cardinality(managed_schemas) > 0;

-- Where the statistics objects of the tables in quarantine came from. It goes by names, which a
-- dump keeps.
CREATE TABLE tablegc.moved_statistics (
  moved_to name,
  moved_as name,
  schema_name name NOT NULL,
  name name NOT NULL,
  PRIMARY KEY (moved_to, moved_as)
);

-- The tree or the schema that a table went or came back with. A schema's own name has no table.
ALTER TABLE tablegc.ledger
  ADD kind text NOT NULL DEFAULT 'table',
  ADD archive text,  -- With the event 'archived': the file's place, size and checksum.
  ADD archive_bytes bigint,
  ADD archive_sha256 text,
  ADD rule_text text,  -- These say why and at whose wish, where they apply.
  ADD evidence text,
  ADD dated_at timestamptz,
  ADD idle_since timestamptz,
  ADD leased_by text,
  ADD approved boolean,
  ADD note text,
  ADD root oid NOT NULL DEFAULT 0,  -- 0 for a table on its own.
  ADD root_schema text COLLATE "C" NOT NULL DEFAULT '',
  ADD root_name text COLLATE "C" NOT NULL DEFAULT '',
  ADD root_run bigint NOT NULL DEFAULT 0;  -- For a restore, the run that it undid.
CREATE INDEX ledger_by_root ON tablegc.ledger (root, run_id, root_run, event, id)
  WHERE root <> 0::oid;
CREATE INDEX ledger_by_root_name ON tablegc.ledger (root_name) WHERE root <> 0::oid;

-- Each attempt to write one. It is writing, failed, complete, or expired once its file is gone.
CREATE TABLE tablegc.archives (
  id bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY,
  state text NOT NULL,
  place text NOT NULL,
  bytes bigint NOT NULL DEFAULT 0,
  sha256 text NOT NULL DEFAULT '',
  rule text NOT NULL,
  instance text NOT NULL,
  saved_at timestamptz NOT NULL DEFAULT pg_catalog.clock_timestamp(),
  error text NOT NULL DEFAULT '',
  unneeded_since timestamptz  -- When it was first seen that none of its tables is in quarantine.
);

-- What each has. These rows outlast the tables, and the ledger's.
CREATE TABLE tablegc.archived (
  archive bigint REFERENCES tablegc.archives ON DELETE CASCADE,
  id bigint,  -- As in present_marks.
  row_type oid NOT NULL,
  kind text NOT NULL,
  moved_to name NOT NULL,  -- Its schema in quarantine, and so in the file.
  moved_as name NOT NULL,
  schema_name name NOT NULL,
  table_name name NOT NULL,
  owner name NOT NULL,
  run_id bigint NOT NULL,
  root bigint NOT NULL,
  root_schema name NOT NULL,
  root_name name NOT NULL,
  bytes bigint NOT NULL,
  usage_count bigint NOT NULL,  -- With the dump's own scan.
  usage_epoch bigint NOT NULL,
  usage_writes bigint NOT NULL,
  parent bigint NOT NULL,
  parent_schema name NOT NULL,
  parent_name name NOT NULL,
  parent_bound text NOT NULL,
  definition text,  -- Of a relation, as tablegc.definition() gave it before the dump.
  restored boolean NOT NULL DEFAULT false,
  PRIMARY KEY (archive, id)
);
CREATE INDEX archived_by_id ON tablegc.archived (id, archive);
CREATE INDEX archived_by_name ON tablegc.archived (table_name, schema_name);
CREATE INDEX archived_by_run ON tablegc.archived (run_id);

-- It changes with a relation's name, file, columns, grants and indexes.
CREATE FUNCTION tablegc.definition(id bigint) RETURNS text LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT concat_ws(' ', xmin, reltype, relfilenode,
                   ARRAY(SELECT xmin::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum),
                   ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = c.oid ORDER BY 1))
  FROM pg_class c WHERE id >> 32 = 0 AND oid = (id & 4294967295)::oid
$$;

ALTER TABLE tablegc.model RENAME coefficients TO numbers;
ALTER TABLE tablegc.model
  ADD coefficients jsonb,  -- By the name of each term.
  ADD timings jsonb;       -- Of the probes and of the latest batches.
DO $$ DECLARE path text := current_setting('search_path'::text); BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  UPDATE tablegc.model
  SET coefficients = (
        SELECT jsonb_object_agg(term, numbers[place])
        FROM unnest(ARRAY['batch', 'table', 'object', 'live_tie', 'move', 'commit', 'scan',
                          'scan_linear', 'scan_search', 'file', 'companion', 'page', 'contention'])
             WITH ORDINALITY t(term, place)),
      timings = (
        SELECT coalesce(jsonb_agg(jsonb_build_object(
                 'probe', i <= cardinality(probes),
                 'tables', n[i]::bigint, 'objects', n[i + 1]::bigint, 'files', n[i + 2]::bigint,
                 'pages', n[i + 3]::bigint,
                 'action', CASE n[i + 4] WHEN 0 THEN 'quarantine' ELSE 'drop' END,
                 'live', n[i + 5] <> 0, 'parallel', n[i + 6],
                 'work_seconds', n[i + 7], 'commit_seconds', n[i + 8]) ORDER BY i), '[]')
        FROM array_cat(probes, batches) n, generate_series(1, cardinality(n), 9) i);
  PERFORM set_config('search_path', path, true);
END $$;
ALTER TABLE tablegc.model
  DROP numbers,
  DROP probes,
  DROP batches,
  ALTER coefficients SET NOT NULL,
  ALTER timings SET NOT NULL;
