SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA scratch;
ALTER SCHEMA scratch OWNER TO app;
CREATE SCHEMA tablegc;
ALTER SCHEMA tablegc OWNER TO gc;
CREATE FUNCTION tablegc.bind_schema_marks() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
ALTER FUNCTION tablegc.bind_schema_marks() OWNER TO gc;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE tablegc.lease_requests (
    relid oid,
    ends_at timestamp with time zone,
    ttl interval,
    owner text,
    keep_for interval,
    take_along text[],
    is_schema boolean DEFAULT false NOT NULL,
    verb text DEFAULT 'lease'::text NOT NULL,
    note text,
    taken_by text
);
ALTER TABLE tablegc.lease_requests OWNER TO gc;
CREATE TABLE tablegc.marks (
    relid regclass NOT NULL,
    kind text NOT NULL,
    row_type regtype NOT NULL,
    bound_relid oid NOT NULL,
    bound_home oid NOT NULL,
    seen_schema name NOT NULL,
    seen_name name NOT NULL,
    schema_name name,
    table_name name,
    note text,
    ttl interval,
    action text,
    keep_for interval,
    released boolean DEFAULT false NOT NULL,
    run_id bigint,
    parent regclass,
    parent_schema name,
    parent_name name,
    parent_bound text,
    since timestamp with time zone,
    caller text,
    taken_by text,
    ends_at timestamp with time zone,
    owner text,
    take_along text[],
    moved_to name,
    stage text,
    reason text,
    source text,
    unit_size bigint,
    lost bigint,
    new_schema name,
    new_name name,
    alone boolean,
    refusal text,
    archive_to text,
    archived_by text,
    CONSTRAINT has_the_columns_of_its_kind CHECK (
CASE kind
    WHEN 'hold'::text THEN (ROW(since, caller) IS NOT NULL)
    WHEN 'lease'::text THEN (ROW(ends_at, owner, ttl) IS NOT NULL)
    WHEN 'quarantine'::text THEN (ROW(since, moved_to, keep_for, stage, action) IS NOT NULL)
    ELSE NULL::boolean
END),
    CONSTRAINT marks_kind_check CHECK ((kind = ANY (ARRAY['hold'::text, 'lease'::text, 'quarantine'::text])))
);
ALTER TABLE tablegc.marks OWNER TO gc;
CREATE FUNCTION tablegc.change_mark(request tablegc.lease_requests, m tablegc.marks) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
ALTER FUNCTION tablegc.change_mark(request tablegc.lease_requests, m tablegc.marks) OWNER TO gc;
CREATE FUNCTION tablegc.check_lease_request() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
ALTER FUNCTION tablegc.check_lease_request() OWNER TO gc;
CREATE FUNCTION tablegc.definition(id bigint) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT concat_ws(' ', xmin, reltype, relfilenode,
                   ARRAY(SELECT xmin::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum),
                   ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = c.oid ORDER BY 1))
  FROM pg_class c WHERE id >> 32 = 0 AND oid = (id & 4294967295)::oid
$$;
ALTER FUNCTION tablegc.definition(id bigint) OWNER TO gc;
CREATE FUNCTION tablegc.hold(tbl regclass, note text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb, note) VALUES (tbl, false, 'hold', $2); END $_$;
ALTER FUNCTION tablegc.hold(tbl regclass, note text) OWNER TO gc;
CREATE FUNCTION tablegc.hold_schema(schema_name text, note text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb, note) VALUES (schema_name::regnamespace, true, 'hold', $2); END $_$;
ALTER FUNCTION tablegc.hold_schema(schema_name text, note text) OWNER TO gc;
CREATE FUNCTION tablegc.is_managed(schema_name name) RETURNS boolean
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
  SELECT schema_name !~ '^(pg_|tablegc_quarantine_|(tablegc|information_schema)$)' AND EXISTS (
    SELECT FROM tablegc.control, unnest(managed_schemas) glob
    WHERE schema_name LIKE translate(regexp_replace(glob, E'([\\\\%_])', E'\\\\\\1', 'g'), '*?', '%_'))
$_$;
ALTER FUNCTION tablegc.is_managed(schema_name name) OWNER TO gc;
CREATE FUNCTION tablegc.lease(tbl regclass, ttl interval, owner text DEFAULT NULL::text, keep_for interval DEFAULT NULL::interval) RETURNS timestamp with time zone
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT tablegc.record_lease(tbl, ttl, owner, keep_for)
$$;
ALTER FUNCTION tablegc.lease(tbl regclass, ttl interval, owner text, keep_for interval) OWNER TO gc;
CREATE FUNCTION tablegc.lease(tbl regclass, ttl interval, take_along text[], keep_for interval DEFAULT NULL::interval, owner text DEFAULT NULL::text) RETURNS timestamp with time zone
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  lease_end timestamptz := clock_timestamp() + ttl;
BEGIN
  
  INSERT INTO tablegc.lease_requests VALUES (tbl, lease_end, ttl, owner, keep_for, take_along);
  RETURN lease_end;
END $$;
ALTER FUNCTION tablegc.lease(tbl regclass, ttl interval, take_along text[], keep_for interval, owner text) OWNER TO gc;
CREATE FUNCTION tablegc.lease_schema(schema_name text, ttl interval, owner text DEFAULT NULL::text, keep_for interval DEFAULT NULL::interval) RETURNS timestamp with time zone
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  lease_end timestamptz := clock_timestamp() + ttl;
BEGIN
  INSERT INTO tablegc.lease_requests VALUES (schema_name::regnamespace, lease_end, ttl, owner, keep_for, NULL, true);
  RETURN lease_end;
END $$;
ALTER FUNCTION tablegc.lease_schema(schema_name text, ttl interval, owner text, keep_for interval) OWNER TO gc;
CREATE FUNCTION tablegc.note_namesakes() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  UPDATE tablegc.marks SET taken_by = concat(NEW.taken_by, ', for a later table of this name')
  WHERE kind = 'quarantine' AND (schema_name, table_name) = (NEW.seen_schema, NEW.seen_name) AND taken_by = '';
  RETURN NULL;
END $$;
ALTER FUNCTION tablegc.note_namesakes() OWNER TO gc;
CREATE FUNCTION tablegc.pass_gate() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  LOCK tablegc.gate IN ROW EXCLUSIVE MODE;
  RETURN NULL;
END $$;
ALTER FUNCTION tablegc.pass_gate() OWNER TO gc;
CREATE FUNCTION tablegc.record_lease(tbl regclass, ttl interval, owner text, keep_for interval) RETURNS timestamp with time zone
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
  lease_end timestamptz := clock_timestamp() + ttl;
BEGIN
  INSERT INTO tablegc.lease_requests VALUES (tbl, lease_end, ttl, owner, keep_for, NULL);
  RETURN lease_end;
END $$;
ALTER FUNCTION tablegc.record_lease(tbl regclass, ttl interval, owner text, keep_for interval) OWNER TO gc;
CREATE FUNCTION tablegc.record_lease_request() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
ALTER FUNCTION tablegc.record_lease_request() OWNER TO gc;
CREATE FUNCTION tablegc.schema_home() RETURNS oid
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT hashtext(concat_ws(' ', 'tablegc.marks'::regclass::oid, 'tablegc'::regnamespace::oid,
                            current_setting('server_version_num')::int / 10000))::oid
$$;
ALTER FUNCTION tablegc.schema_home() OWNER TO gc;
CREATE FUNCTION tablegc.unhold(tbl regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb) VALUES (tbl, false, 'unhold'); END $$;
ALTER FUNCTION tablegc.unhold(tbl regclass) OWNER TO gc;
CREATE FUNCTION tablegc.unhold_schema(schema_name text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb) VALUES (schema_name::regnamespace, true, 'unhold'); END $$;
ALTER FUNCTION tablegc.unhold_schema(schema_name text) OWNER TO gc;
CREATE FUNCTION tablegc.unlease(tbl regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb) VALUES (tbl, false, 'unlease'); END $$;
ALTER FUNCTION tablegc.unlease(tbl regclass) OWNER TO gc;
CREATE FUNCTION tablegc.unlease_schema(schema_name text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb) VALUES (schema_name::regnamespace, true, 'unlease'); END $$;
ALTER FUNCTION tablegc.unlease_schema(schema_name text) OWNER TO gc;
CREATE TABLE tablegc.archived (
    archive bigint NOT NULL,
    id bigint NOT NULL,
    row_type oid NOT NULL,
    kind text NOT NULL,
    moved_to name NOT NULL,
    moved_as name NOT NULL,
    schema_name name NOT NULL,
    table_name name NOT NULL,
    owner name NOT NULL,
    run_id bigint NOT NULL,
    root bigint NOT NULL,
    root_schema name NOT NULL,
    root_name name NOT NULL,
    bytes bigint NOT NULL,
    usage_count bigint NOT NULL,
    usage_epoch bigint NOT NULL,
    usage_writes bigint NOT NULL,
    parent bigint NOT NULL,
    parent_schema name NOT NULL,
    parent_name name NOT NULL,
    parent_bound text NOT NULL,
    definition text,
    restored boolean DEFAULT false NOT NULL
);
ALTER TABLE tablegc.archived OWNER TO gc;
CREATE TABLE tablegc.archives (
    id bigint NOT NULL,
    state text NOT NULL,
    place text NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL,
    sha256 text DEFAULT ''::text NOT NULL,
    rule text NOT NULL,
    instance text NOT NULL,
    saved_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    error text DEFAULT ''::text NOT NULL,
    unneeded_since timestamp with time zone
);
ALTER TABLE tablegc.archives OWNER TO gc;
ALTER TABLE tablegc.archives ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME tablegc.archives_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tablegc.control (
    singleton boolean DEFAULT true NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    pause_note text DEFAULT ''::text NOT NULL,
    managed_schemas text[] DEFAULT '{}'::text[] NOT NULL,
    alive_at timestamp with time zone DEFAULT now() NOT NULL,
    away_since timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    away_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    min_lease interval,
    max_lease interval,
    server_started timestamp with time zone,
    CONSTRAINT control_singleton_check CHECK (singleton)
);
ALTER TABLE tablegc.control OWNER TO gc;
CREATE TABLE tablegc.gate (
);
ALTER TABLE tablegc.gate OWNER TO gc;
CREATE TABLE tablegc.heartbeats (
    owner text NOT NULL,
    ends_at timestamp with time zone NOT NULL
);
ALTER TABLE tablegc.heartbeats OWNER TO gc;
CREATE TABLE tablegc.ledger (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    run_id bigint NOT NULL,
    bytes bigint NOT NULL,
    relid oid NOT NULL,
    event text NOT NULL,
    schema_name text NOT NULL COLLATE pg_catalog."C",
    table_name text NOT NULL COLLATE pg_catalog."C",
    caller text NOT NULL,
    reason text NOT NULL,
    source text NOT NULL,
    kind text DEFAULT 'table'::text NOT NULL,
    archive text,
    archive_bytes bigint,
    archive_sha256 text,
    rule_text text,
    evidence text,
    dated_at timestamp with time zone,
    idle_since timestamp with time zone,
    leased_by text,
    approved boolean,
    note text,
    root oid DEFAULT 0 NOT NULL,
    root_schema text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    root_name text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    root_run bigint DEFAULT 0 NOT NULL
);
ALTER TABLE tablegc.ledger OWNER TO gc;
ALTER TABLE tablegc.ledger ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME tablegc.ledger_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tablegc.migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE tablegc.migrations OWNER TO gc;
CREATE TABLE tablegc.model (
    singleton boolean DEFAULT true NOT NULL,
    fingerprint text NOT NULL,
    samples bigint NOT NULL,
    coefficients jsonb NOT NULL,
    timings jsonb NOT NULL,
    CONSTRAINT model_singleton_check CHECK (singleton)
);
ALTER TABLE tablegc.model OWNER TO gc;
CREATE TABLE tablegc.moved_statistics (
    moved_to name NOT NULL,
    moved_as name NOT NULL,
    schema_name name NOT NULL,
    name name NOT NULL
);
ALTER TABLE tablegc.moved_statistics OWNER TO gc;
CREATE TABLE tablegc.outlook (
    id bigint NOT NULL,
    name text NOT NULL,
    known_as text,
    state text NOT NULL,
    reason text NOT NULL,
    action text,
    rule text,
    due_at timestamp with time zone,
    marked boolean NOT NULL
);
ALTER TABLE tablegc.outlook OWNER TO gc;
CREATE VIEW tablegc.schema_marks AS
 SELECT (((2615)::bigint << 32) + (
        CASE
            WHEN d.in_doubt THEN ( SELECT pg_namespace.oid
               FROM pg_namespace
              WHERE (pg_namespace.nspname = m.seen_schema))
            ELSE m.bound_relid
        END)::bigint) AS id,
    m.relid,
    m.kind,
    m.row_type,
    m.bound_relid,
    m.bound_home,
    m.seen_schema,
    m.seen_name,
    m.schema_name,
    m.table_name,
    m.note,
    m.ttl,
    m.action,
    m.keep_for,
    m.released,
    m.run_id,
    m.parent,
    m.parent_schema,
    m.parent_name,
    m.parent_bound,
    m.since,
    m.caller,
    m.taken_by,
    m.ends_at,
    m.owner,
    m.take_along,
    m.moved_to,
    m.stage,
    m.reason,
    m.source,
    m.unit_size,
    m.lost,
    m.new_schema,
    m.new_name,
    m.alone,
    m.refusal,
    m.archive_to,
    m.archived_by,
    d.in_doubt
   FROM tablegc.marks m,
    LATERAL ( SELECT (m.bound_home <> ( SELECT tablegc.schema_home() AS schema_home)) AS "?column?") d(in_doubt)
  WHERE ((m.relid)::oid = (0)::oid);
ALTER TABLE tablegc.schema_marks OWNER TO gc;
CREATE VIEW tablegc.valid_marks AS
 SELECT m.relid,
    m.kind,
    m.row_type,
    m.bound_relid,
    m.bound_home,
    m.seen_schema,
    m.seen_name,
    m.schema_name,
    m.table_name,
    m.note,
    m.ttl,
    m.action,
    m.keep_for,
    m.released,
    m.run_id,
    m.parent,
    m.parent_schema,
    m.parent_name,
    m.parent_bound,
    m.since,
    m.caller,
    m.taken_by,
    m.ends_at,
    m.owner,
    m.take_along,
    m.moved_to,
    m.stage,
    m.reason,
    m.source,
    m.unit_size,
    m.lost,
    m.new_schema,
    m.new_name,
    m.alone,
    m.refusal,
    m.archive_to,
    m.archived_by,
    d.in_doubt
   FROM tablegc.marks m,
    LATERAL ( SELECT ((m.bound_home <> ('tablegc.marks'::regclass)::oid) AND ((m.relid)::oid = m.bound_relid)) AS "?column?") d(in_doubt)
  WHERE ((NOT d.in_doubt) OR (NOT (EXISTS ( SELECT
           FROM (pg_class c
             JOIN pg_namespace n ON ((n.oid = c.relnamespace)))
          WHERE ((c.oid = (m.relid)::oid) AND ((n.nspname <> m.seen_schema) OR (c.relname <> m.seen_name)))))));
ALTER TABLE tablegc.valid_marks OWNER TO gc;
CREATE VIEW tablegc.present_marks AS
 SELECT ((m.relid)::oid)::bigint AS id,
    m.relid,
    m.kind,
    m.row_type,
    m.bound_relid,
    m.bound_home,
    m.seen_schema,
    m.seen_name,
    m.schema_name,
    m.table_name,
    m.note,
    m.ttl,
    m.action,
    m.keep_for,
    m.released,
    m.run_id,
    m.parent,
    m.parent_schema,
    m.parent_name,
    m.parent_bound,
    m.since,
    m.caller,
    m.taken_by,
    m.ends_at,
    m.owner,
    m.take_along,
    m.moved_to,
    m.stage,
    m.reason,
    m.source,
    m.unit_size,
    m.lost,
    m.new_schema,
    m.new_name,
    m.alone,
    m.refusal,
    m.archive_to,
    m.archived_by,
    m.in_doubt
   FROM tablegc.valid_marks m
  WHERE (( SELECT pg_class.reltype
           FROM pg_class
          WHERE (pg_class.oid = (m.relid)::oid)) = (m.row_type)::oid)
UNION ALL
 SELECT m.id,
    m.relid,
    m.kind,
    m.row_type,
    m.bound_relid,
    m.bound_home,
    m.seen_schema,
    m.seen_name,
    m.schema_name,
    m.table_name,
    m.note,
    m.ttl,
    m.action,
    m.keep_for,
    m.released,
    m.run_id,
    m.parent,
    m.parent_schema,
    m.parent_name,
    m.parent_bound,
    m.since,
    m.caller,
    m.taken_by,
    m.ends_at,
    m.owner,
    m.take_along,
    m.moved_to,
    m.stage,
    m.reason,
    m.source,
    m.unit_size,
    m.lost,
    m.new_schema,
    m.new_name,
    m.alone,
    m.refusal,
    m.archive_to,
    m.archived_by,
    m.in_doubt
   FROM tablegc.schema_marks m
  WHERE ( SELECT true
           FROM pg_namespace
          WHERE (pg_namespace.oid = ((m.id & '4294967295'::bigint))::oid));
ALTER TABLE tablegc.present_marks OWNER TO gc;
CREATE VIEW tablegc.my_tables WITH (security_barrier='true') AS
 WITH marks AS MATERIALIZED (
         SELECT present_marks.id,
            present_marks.relid,
            present_marks.kind,
            present_marks.row_type,
            present_marks.bound_relid,
            present_marks.bound_home,
            present_marks.seen_schema,
            present_marks.seen_name,
            present_marks.schema_name,
            present_marks.table_name,
            present_marks.note,
            present_marks.ttl,
            present_marks.action,
            present_marks.keep_for,
            present_marks.released,
            present_marks.run_id,
            present_marks.parent,
            present_marks.parent_schema,
            present_marks.parent_name,
            present_marks.parent_bound,
            present_marks.since,
            present_marks.caller,
            present_marks.taken_by,
            present_marks.ends_at,
            present_marks.owner,
            present_marks.take_along,
            present_marks.moved_to,
            present_marks.stage,
            present_marks.reason,
            present_marks.source,
            present_marks.unit_size,
            present_marks.lost,
            present_marks.new_schema,
            present_marks.new_name,
            present_marks.alone,
            present_marks.refusal,
            present_marks.archive_to,
            present_marks.archived_by,
            present_marks.in_doubt
           FROM tablegc.present_marks
        ), managed AS MATERIALIZED (
         SELECT pg_namespace.oid
           FROM pg_namespace
          WHERE tablegc.is_managed(pg_namespace.nspname)
        ), mine(id, name, kind, owner, managed) AS (
         SELECT (c.oid)::bigint AS oid,
            format('%I.%I'::text, n.nspname, c.relname) AS format,
                CASE c.relkind
                    WHEN 'v'::"char" THEN 'view'::text
                    WHEN 'm'::"char" THEN 'materialized_view'::text
                    WHEN 'f'::"char" THEN 'foreign_table'::text
                    ELSE 'table'::text
                END AS "case",
            c.relowner,
            ((c.relkind = ANY (ARRAY['r'::"char", 'p'::"char"])) AND (n.oid IN ( SELECT managed.oid
                   FROM managed))) AS "?column?"
           FROM (pg_class c
             JOIN pg_namespace n ON ((n.oid = c.relnamespace)))
          WHERE (c.relkind = ANY (ARRAY['r'::"char", 'p'::"char", 'v'::"char", 'm'::"char", 'f'::"char"]))
        UNION ALL
         SELECT (((2615)::bigint << 32) + (pg_namespace.oid)::bigint),
            quote_ident((pg_namespace.nspname)::text) AS quote_ident,
            'schema'::text,
            pg_namespace.nspowner,
            false
           FROM pg_namespace
        )
 SELECT COALESCE(o.known_as, (quote_ident((q.schema_name)::text) || COALESCE(('.'::text || quote_ident((NULLIF(q.table_name, ''::name))::text)), ''::text)), t.name) AS name,
    COALESCE(own.state, o.state, 'unknown'::text) AS state,
    COALESCE(own.state, o.reason, 'not_surveyed'::text) AS reason,
        CASE own.state
            WHEN 'held'::text THEN NULL::timestamp with time zone
            WHEN 'leased'::text THEN lease.ends_at
            WHEN 'quarantined'::text THEN (q.since + q.keep_for)
            ELSE o.due_at
        END AS due_at,
        CASE own.state
            WHEN 'held'::text THEN NULL::text
            WHEN 'quarantined'::text THEN 'drop'::text
            ELSE COALESCE(l.action, o.action)
        END AS action,
    o.rule,
    t.kind,
    pg_get_userbyid(t.owner) AS owner,
    h.note,
    t.name AS present_name
   FROM (((((mine t
     LEFT JOIN marks h ON (((h.id = t.id) AND (h.kind = 'hold'::text))))
     LEFT JOIN marks l ON (((l.id = t.id) AND (l.kind = 'lease'::text))))
     LEFT JOIN marks q ON (((q.id = t.id) AND (q.kind = 'quarantine'::text))))
     LEFT JOIN tablegc.heartbeats b ON (((b.owner = l.owner) AND (NOT l.released))))
     LEFT JOIN tablegc.outlook o ON (((o.id = t.id) AND (o.name = t.name) AND (o.marked = (COALESCE(h.id, l.id) IS NOT NULL))))),
    LATERAL ( SELECT GREATEST(l.ends_at, b.ends_at) AS "greatest") lease(ends_at),
    LATERAL ( SELECT
                CASE
                    WHEN (h.id IS NOT NULL) THEN 'held'::text
                    WHEN ((lease.ends_at > now()) OR ((l.id IS NOT NULL) AND (o.id IS NULL))) THEN 'leased'::text
                    WHEN ((q.id IS NOT NULL) AND (o.id IS NULL)) THEN 'quarantined'::text
                    ELSE NULL::text
                END AS "case") own(state)
  WHERE (pg_has_role(t.owner, 'USAGE'::text) AND (t.managed OR (COALESCE(h.id, l.id, q.id) IS NOT NULL) OR (t.id IN ( SELECT outlook.id
           FROM tablegc.outlook))));
ALTER TABLE tablegc.my_tables OWNER TO gc;
CREATE SEQUENCE tablegc.quarantine_numbers
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE tablegc.quarantine_numbers OWNER TO gc;
CREATE TABLE tablegc.requests (
    id text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    relids bigint[]
);
ALTER TABLE tablegc.requests OWNER TO gc;
CREATE UNLOGGED TABLE tablegc.reserve (
    repeat text
)
WITH (fillfactor='10', autovacuum_enabled=off);
ALTER TABLE tablegc.reserve OWNER TO gc;
CREATE TABLE tablegc.runs (
    id bigint NOT NULL,
    request_id text,
    caller text NOT NULL,
    instance text NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    cancel_requested boolean DEFAULT false NOT NULL,
    started_at timestamp with time zone NOT NULL,
    saved_at timestamp with time zone DEFAULT now() NOT NULL,
    predicted interval NOT NULL,
    actual interval DEFAULT '00:00:00'::interval NOT NULL,
    planned bigint NOT NULL,
    dropped bigint DEFAULT 0 NOT NULL,
    quarantined bigint DEFAULT 0 NOT NULL,
    set_aside bigint DEFAULT 0 NOT NULL,
    remaining bigint NOT NULL,
    freed_bytes bigint DEFAULT 0 NOT NULL,
    batches bigint DEFAULT 0 NOT NULL,
    others jsonb DEFAULT '[]'::jsonb NOT NULL
);
ALTER TABLE tablegc.runs OWNER TO gc;
ALTER TABLE tablegc.runs ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME tablegc.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tablegc.set_aside (
    run_id bigint NOT NULL,
    place bigint NOT NULL,
    schema_name text NOT NULL,
    table_name text NOT NULL,
    reason text NOT NULL,
    explanation text NOT NULL
);
ALTER TABLE tablegc.set_aside OWNER TO gc;
CREATE TABLE tablegc.sightings (
    relid oid NOT NULL,
    row_type oid NOT NULL,
    schema_name name NOT NULL,
    table_name name NOT NULL,
    first_seen timestamp with time zone NOT NULL,
    idle_since timestamp with time zone NOT NULL,
    usage_count bigint,
    usage_epoch bigint,
    usage_dumps bigint,
    renamed boolean NOT NULL,
    used boolean NOT NULL,
    usage_writes bigint,
    catalog oid DEFAULT 0 NOT NULL,
    idle_xid xid8 DEFAULT COALESCE(pg_current_xact_id_if_assigned(), pg_snapshot_xmax(pg_current_snapshot())) NOT NULL
);
ALTER TABLE tablegc.sightings OWNER TO gc;
CREATE TABLE tablegc.surveys (
    schema_glob text NOT NULL,
    at timestamp with time zone NOT NULL
);
ALTER TABLE tablegc.surveys OWNER TO gc;
COPY tablegc.archived (archive, id, row_type, kind, moved_to, moved_as, schema_name, table_name, owner, run_id, root, root_schema, root_name, bytes, usage_count, usage_epoch, usage_writes, parent, parent_schema, parent_name, parent_bound, definition, restored) FROM stdin;
1	11231339495431	0	schema	tablegc_quarantine_1_16391		job_1		app	1	11231339495431	job_1		0	1	0	0	0				\N	f
1	16411	16413	table	tablegc_quarantine_1_16391	t	job_1	t	app	1	11231339495431	job_1		8192	2	-844993896	1	0				739 16413 16411 {739} {}	f
1	5390183972889	0	other	tablegc_quarantine_1_16391	least	job_1	least	app	1	11231339495431	job_1		0	1	737	0	0				\N	f
1	5390183972890	0	other	tablegc_quarantine_1_16391	fits	job_1	fits	app	1	11231339495431	job_1		0	1	738	0	0				\N	f
2	16393	16395	table	tablegc_quarantine_1	tmp_parent	scratch	tmp_parent	app	1	0			32768	3	-844993914	1	0				743 16395 16393 {733,733} {16399}	f
2	16401	16403	table	tablegc_quarantine_1	tmp_child	scratch	tmp_child	app	1	0			0	1	-844993906	0	0				743 16403 16401 {734} {}	f
\.
COPY tablegc.archives (id, state, place, bytes, sha256, rule, instance, saved_at, error, unneeded_since) FROM stdin;
1	complete	/var/lib/tablegc/app-20261231T202022.736788.dump	2454	250b86343d8ce096c6ee1f09e1603efd2886da8891b4ba8d036752c59a95d3c2	jobs	db-0 pid 9327	2026-12-31 20:20:22.976853+00		2026-12-31 20:20:23.459926+00
2	complete	/var/lib/tablegc/app-20261231T202022.978076.dump	4653	28bcf93ac9351506ccecbdc46e5bfa1b2bf4d3d7067880b822011d5bb80ac451	tmp	db-0 pid 9327	2026-12-31 20:20:23.202135+00		2026-12-31 20:20:23.459926+00
\.
COPY tablegc.control (singleton, paused, pause_note, managed_schemas, alive_at, away_since, away_until, min_lease, max_lease, server_started) FROM stdin;
t	f		{scratch,job_*}	2026-12-31 20:20:22.385592+00	-infinity	-infinity	00:00:00	\N	\N
\.
COPY tablegc.gate  FROM stdin;
\.
COPY tablegc.heartbeats (owner, ends_at) FROM stdin;
\.
COPY tablegc.lease_requests (relid, ends_at, ttl, owner, keep_for, take_along, is_schema, verb, note, taken_by) FROM stdin;
\.
COPY tablegc.ledger (id, at, run_id, bytes, relid, event, schema_name, table_name, caller, reason, source, kind, archive, archive_bytes, archive_sha256, rule_text, evidence, dated_at, idle_since, leased_by, approved, note, root, root_schema, root_name, root_run) FROM stdin;
1	2026-12-31 20:20:22.536641+00	1	0	16401	quarantined	scratch	tmp_child	root (tablegcd do)	rule	tmp	table	\N	\N	\N	quarantine tmp_* in managed schemas, at any age; archive them to /var/lib/tablegc; drop them 0 seconds later	first_seen	2026-12-31 20:20:22.503658+00	\N	\N	f	\N	0			0
2	2026-12-31 20:20:22.536641+00	1	32768	16393	quarantined	scratch	tmp_parent	root (tablegcd do)	rule	tmp	table	\N	\N	\N	quarantine tmp_* in managed schemas, at any age; archive them to /var/lib/tablegc; drop them 0 seconds later	first_seen	2026-12-31 20:20:22.503658+00	\N	\N	f	\N	0			0
3	2026-12-31 20:20:22.536641+00	1	8192	16411	quarantined	job_1	t	root (tablegcd do)	rule	jobs	table	\N	\N	\N	quarantine the whole schemas job_*, at any age; archive them to /var/lib/tablegc; drop them 0 seconds later	first_seen	2026-12-31 20:20:22.503658+00	\N	\N	f	\N	16391	job_1		0
4	2026-12-31 20:20:22.536641+00	1	0	16409	quarantined	job_1	least	root (tablegcd do)	rule	jobs	other	\N	\N	\N	quarantine the whole schemas job_*, at any age; archive them to /var/lib/tablegc; drop them 0 seconds later	first_seen	2026-12-31 20:20:22.503658+00	\N	\N	f	\N	16391	job_1		0
5	2026-12-31 20:20:22.536641+00	1	0	16410	quarantined	job_1	fits	root (tablegcd do)	rule	jobs	other	\N	\N	\N	quarantine the whole schemas job_*, at any age; archive them to /var/lib/tablegc; drop them 0 seconds later	first_seen	2026-12-31 20:20:22.503658+00	\N	\N	f	\N	16391	job_1		0
6	2026-12-31 20:20:22.536641+00	1	0	16391	quarantined	job_1		root (tablegcd do)	rule	jobs	schema	\N	\N	\N	quarantine the whole schemas job_*, at any age; archive them to /var/lib/tablegc; drop them 0 seconds later	first_seen	2026-12-31 20:20:22.503658+00	\N	\N	f	\N	16391	job_1		0
7	2026-12-31 20:20:22.976796+00	1	8192	16411	archived	job_1	t	db-0 pid 9327	rule	jobs	table	/var/lib/tablegc/app-20261231T202022.736788.dump	2454	250b86343d8ce096c6ee1f09e1603efd2886da8891b4ba8d036752c59a95d3c2	\N	\N	\N	\N	\N	\N	\N	16391	job_1		0
8	2026-12-31 20:20:22.976796+00	1	0	16409	archived	job_1	least	db-0 pid 9327	rule	jobs	other	/var/lib/tablegc/app-20261231T202022.736788.dump	2454	250b86343d8ce096c6ee1f09e1603efd2886da8891b4ba8d036752c59a95d3c2	\N	\N	\N	\N	\N	\N	\N	16391	job_1		0
9	2026-12-31 20:20:22.976796+00	1	0	16410	archived	job_1	fits	db-0 pid 9327	rule	jobs	other	/var/lib/tablegc/app-20261231T202022.736788.dump	2454	250b86343d8ce096c6ee1f09e1603efd2886da8891b4ba8d036752c59a95d3c2	\N	\N	\N	\N	\N	\N	\N	16391	job_1		0
10	2026-12-31 20:20:22.976796+00	1	0	16391	archived	job_1		db-0 pid 9327	rule	jobs	schema	/var/lib/tablegc/app-20261231T202022.736788.dump	2454	250b86343d8ce096c6ee1f09e1603efd2886da8891b4ba8d036752c59a95d3c2	\N	\N	\N	\N	\N	\N	\N	16391	job_1		0
11	2026-12-31 20:20:23.202072+00	1	32768	16393	archived	scratch	tmp_parent	db-0 pid 9327	rule	tmp	table	/var/lib/tablegc/app-20261231T202022.978076.dump	4653	28bcf93ac9351506ccecbdc46e5bfa1b2bf4d3d7067880b822011d5bb80ac451	\N	\N	\N	\N	\N	\N	\N	0			0
12	2026-12-31 20:20:23.202072+00	1	0	16401	archived	scratch	tmp_child	db-0 pid 9327	rule	tmp	table	/var/lib/tablegc/app-20261231T202022.978076.dump	4653	28bcf93ac9351506ccecbdc46e5bfa1b2bf4d3d7067880b822011d5bb80ac451	\N	\N	\N	\N	\N	\N	\N	0			0
13	2026-12-31 20:20:23.404338+00	2	0	16401	dropped	scratch	tmp_child	root (tablegcd do)	quarantine_ended		table	\N	\N	\N	\N	\N	\N	\N	\N	f	\N	0			0
14	2026-12-31 20:20:23.404338+00	2	32768	16393	dropped	scratch	tmp_parent	root (tablegcd do)	quarantine_ended		table	\N	\N	\N	\N	\N	\N	\N	\N	f	\N	0			0
15	2026-12-31 20:20:23.404338+00	2	8192	16411	dropped	job_1	t	root (tablegcd do)	quarantine_ended		table	\N	\N	\N	\N	\N	\N	\N	\N	f	\N	16391	job_1		0
16	2026-12-31 20:20:23.404338+00	2	0	16409	dropped	job_1	least	root (tablegcd do)	quarantine_ended		other	\N	\N	\N	\N	\N	\N	\N	\N	f	\N	16391	job_1		0
17	2026-12-31 20:20:23.404338+00	2	0	16410	dropped	job_1	fits	root (tablegcd do)	quarantine_ended		other	\N	\N	\N	\N	\N	\N	\N	\N	f	\N	16391	job_1		0
18	2026-12-31 20:20:23.404338+00	2	0	16391	dropped	job_1		root (tablegcd do)	quarantine_ended		schema	\N	\N	\N	\N	\N	\N	\N	\N	f	\N	16391	job_1		0
\.
COPY tablegc.marks (relid, kind, row_type, bound_relid, bound_home, seen_schema, seen_name, schema_name, table_name, note, ttl, action, keep_for, released, run_id, parent, parent_schema, parent_name, parent_bound, since, caller, taken_by, ends_at, owner, take_along, moved_to, stage, reason, source, unit_size, lost, new_schema, new_name, alone, refusal, archive_to, archived_by) FROM stdin;
\.
COPY tablegc.migrations (version, applied_at) FROM stdin;
1	2026-12-31 20:20:22.385592+00
2	2026-12-31 20:20:22.385592+00
\.
COPY tablegc.model (singleton, fingerprint, samples, coefficients, timings) FROM stdin;
t	PostgreSQL 15.20, 16384 buffers, 7808 locks	2	{"file": 34.46184493536891, "move": 98.63915937565893, "page": 0.9967645032311911, "scan": 4.711738074133848, "batch": 48.685289656539766, "table": 30.102943449236797, "commit": 0.3208684265894543, "object": 36.22350120518938, "renamed": 79.88893501525357, "sibling": 3, "live_tie": 100, "companion": 68.25877498159582, "contention": 0.1, "live_batch": 10, "scan_linear": 0.6604262352220729, "scan_search": 1, "tail_contention": 0.3}	[{"live": false, "files": 6, "pages": 5, "probe": false, "action": "quarantine", "tables": 3, "objects": 19, "renamed": 1, "parallel": 1, "siblings": 0, "work_seconds": 0.048707523, "commit_seconds": 0.000315832}, {"live": false, "files": 7, "pages": 5, "probe": false, "action": "drop", "tables": 3, "objects": 25, "renamed": 0, "parallel": 1, "siblings": 0, "work_seconds": 0.051589367, "commit_seconds": 0.000980479}]
\.
COPY tablegc.moved_statistics (moved_to, moved_as, schema_name, name) FROM stdin;
\.
COPY tablegc.outlook (id, name, known_as, state, reason, action, rule, due_at, marked) FROM stdin;
\.
COPY tablegc.requests (id, at, relids) FROM stdin;
\.
COPY tablegc.runs (id, request_id, caller, instance, state, message, cancel_requested, started_at, saved_at, predicted, actual, planned, dropped, quarantined, set_aside, remaining, freed_bytes, batches, others) FROM stdin;
1	e32e216f7f60e4cb5a415fa0e1014b6c	root (tablegcd do)	db-0 pid 9327	succeeded		f	2026-12-31 20:20:22.49199+00	2026-12-31 20:20:22.568352+00	00:00:00.00588	00:00:00.076265	3	0	3	0	0	0	1	[{"kind": "schema", "count": 1, "figure": "quarantined"}, {"kind": "other", "count": 2, "figure": "quarantined"}, {"kind": "schema", "count": 0, "figure": "remaining"}, {"kind": "other", "count": 0, "figure": "remaining"}]
2	2cccb9713859a743e5808745c77fa1e8	root (tablegcd do)	db-0 pid 9357	succeeded		f	2026-12-31 20:20:23.33374+00	2026-12-31 20:20:23.418841+00	00:00:00.048881	00:00:00.085029	3	3	0	0	0	40960	1	[{"kind": "schema", "count": 1, "figure": "dropped"}, {"kind": "other", "count": 2, "figure": "dropped"}, {"kind": "schema", "count": 0, "figure": "remaining"}, {"kind": "other", "count": 0, "figure": "remaining"}]
\.
COPY tablegc.set_aside (run_id, place, schema_name, table_name, reason, explanation) FROM stdin;
\.
COPY tablegc.sightings (relid, row_type, schema_name, table_name, first_seen, idle_since, usage_count, usage_epoch, usage_dumps, renamed, used, usage_writes, catalog, idle_xid) FROM stdin;
16390	0	scratch		2026-12-31 20:20:22.588676+00	2026-12-31 20:20:22.588676+00	\N	\N	\N	f	f	\N	2615	745
\.
COPY tablegc.surveys (schema_glob, at) FROM stdin;
job_*	2026-12-31 20:20:23.427036+00
scratch	2026-12-31 20:20:23.427036+00
\.
SELECT pg_catalog.setval('tablegc.archives_id_seq', 2, true);
SELECT pg_catalog.setval('tablegc.ledger_id_seq', 18, true);
SELECT pg_catalog.setval('tablegc.quarantine_numbers', 1, true);
SELECT pg_catalog.setval('tablegc.runs_id_seq', 2, true);
ALTER TABLE ONLY tablegc.archived
    ADD CONSTRAINT archived_pkey PRIMARY KEY (archive, id);
ALTER TABLE ONLY tablegc.archives
    ADD CONSTRAINT archives_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tablegc.control
    ADD CONSTRAINT control_pkey PRIMARY KEY (singleton);
ALTER TABLE ONLY tablegc.heartbeats
    ADD CONSTRAINT heartbeats_pkey PRIMARY KEY (owner);
ALTER TABLE ONLY tablegc.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tablegc.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (relid, kind, bound_relid);
ALTER TABLE ONLY tablegc.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY tablegc.model
    ADD CONSTRAINT model_pkey PRIMARY KEY (singleton);
ALTER TABLE ONLY tablegc.moved_statistics
    ADD CONSTRAINT moved_statistics_pkey PRIMARY KEY (moved_to, moved_as);
ALTER TABLE ONLY tablegc.outlook
    ADD CONSTRAINT outlook_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tablegc.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tablegc.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tablegc.runs
    ADD CONSTRAINT runs_request_id_key UNIQUE (request_id);
ALTER TABLE ONLY tablegc.set_aside
    ADD CONSTRAINT set_aside_pkey PRIMARY KEY (run_id, place);
ALTER TABLE ONLY tablegc.sightings
    ADD CONSTRAINT sightings_pkey PRIMARY KEY (relid, catalog);
ALTER TABLE ONLY tablegc.surveys
    ADD CONSTRAINT surveys_pkey PRIMARY KEY (schema_glob);
CREATE INDEX archived_by_id ON tablegc.archived USING btree (id, archive);
CREATE INDEX archived_by_name ON tablegc.archived USING btree (table_name, schema_name);
CREATE INDEX archived_by_run ON tablegc.archived USING btree (run_id);
CREATE INDEX ledger_by_name ON tablegc.ledger USING btree (table_name);
CREATE INDEX ledger_by_root ON tablegc.ledger USING btree (root, run_id, root_run, event, id) WHERE (root <> (0)::oid);
CREATE INDEX ledger_by_root_name ON tablegc.ledger USING btree (root_name) WHERE (root <> (0)::oid);
CREATE INDEX ledger_by_run ON tablegc.ledger USING btree (run_id, id);
CREATE INDEX marks_by_origin ON tablegc.marks USING btree (table_name) WHERE (kind = 'quarantine'::text);
CREATE INDEX marks_by_owner ON tablegc.marks USING btree (owner) WHERE (kind = 'lease'::text);
CREATE INDEX marks_by_parent ON tablegc.marks USING btree (parent) WHERE (kind = 'quarantine'::text);
CREATE INDEX marks_that_hold ON tablegc.marks USING btree (since) WHERE (kind = 'hold'::text);
CREATE INDEX marks_that_return ON tablegc.marks USING btree (since) WHERE (stage = 'returning'::text);
CREATE INDEX requests_by_time ON tablegc.requests USING btree (at);
CREATE INDEX runs_under_way ON tablegc.runs USING btree (id) WHERE (state = 'running'::text);
CREATE TRIGGER a_check BEFORE INSERT ON tablegc.lease_requests FOR EACH ROW EXECUTE FUNCTION tablegc.check_lease_request();
ALTER TABLE tablegc.lease_requests ENABLE ALWAYS TRIGGER a_check;
CREATE TRIGGER b_record BEFORE INSERT ON tablegc.lease_requests FOR EACH ROW EXECUTE FUNCTION tablegc.record_lease_request();
ALTER TABLE tablegc.lease_requests ENABLE ALWAYS TRIGGER b_record;
CREATE CONSTRAINT TRIGGER hold_in_sql AFTER INSERT ON tablegc.marks DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN (((new.kind = 'hold'::text) AND (pg_trigger_depth() > 0))) EXECUTE FUNCTION tablegc.pass_gate();
ALTER TABLE tablegc.marks ENABLE ALWAYS TRIGGER hold_in_sql;
CREATE TRIGGER namesakes AFTER INSERT ON tablegc.marks FOR EACH ROW WHEN ((new.kind = 'lease'::text)) EXECUTE FUNCTION tablegc.note_namesakes();
ALTER TABLE tablegc.marks ENABLE ALWAYS TRIGGER namesakes;
ALTER TABLE ONLY tablegc.archived
    ADD CONSTRAINT archived_archive_fkey FOREIGN KEY (archive) REFERENCES tablegc.archives(id) ON DELETE CASCADE;
ALTER TABLE ONLY tablegc.set_aside
    ADD CONSTRAINT set_aside_run_id_fkey FOREIGN KEY (run_id) REFERENCES tablegc.runs(id) ON DELETE CASCADE;
GRANT USAGE ON SCHEMA tablegc TO PUBLIC;
GRANT INSERT ON TABLE tablegc.lease_requests TO PUBLIC;
GRANT SELECT ON TABLE tablegc.lease_requests TO app;
GRANT SELECT ON TABLE tablegc.marks TO app;
REVOKE ALL ON FUNCTION tablegc.pass_gate() FROM PUBLIC;
REVOKE ALL ON FUNCTION tablegc.record_lease_request() FROM PUBLIC;
GRANT SELECT ON TABLE tablegc.archived TO app;
GRANT SELECT ON TABLE tablegc.archives TO app;
GRANT SELECT ON SEQUENCE tablegc.archives_id_seq TO app;
GRANT SELECT ON TABLE tablegc.control TO app;
GRANT SELECT ON TABLE tablegc.gate TO app;
GRANT SELECT ON TABLE tablegc.heartbeats TO app;
GRANT SELECT ON TABLE tablegc.ledger TO app;
GRANT SELECT ON SEQUENCE tablegc.ledger_id_seq TO app;
GRANT SELECT ON TABLE tablegc.migrations TO app;
GRANT SELECT ON TABLE tablegc.model TO app;
GRANT SELECT ON TABLE tablegc.moved_statistics TO app;
GRANT SELECT ON TABLE tablegc.outlook TO app;
GRANT SELECT ON TABLE tablegc.schema_marks TO app;
GRANT SELECT ON TABLE tablegc.valid_marks TO app;
GRANT SELECT ON TABLE tablegc.present_marks TO app;
GRANT SELECT ON TABLE tablegc.my_tables TO PUBLIC;
GRANT SELECT ON TABLE tablegc.my_tables TO app;
GRANT SELECT ON SEQUENCE tablegc.quarantine_numbers TO app;
GRANT SELECT ON TABLE tablegc.requests TO app;
GRANT SELECT ON TABLE tablegc.reserve TO app;
GRANT SELECT ON TABLE tablegc.runs TO app;
GRANT SELECT ON SEQUENCE tablegc.runs_id_seq TO app;
GRANT SELECT ON TABLE tablegc.set_aside TO app;
GRANT SELECT ON TABLE tablegc.sightings TO app;
GRANT SELECT ON TABLE tablegc.surveys TO app;
