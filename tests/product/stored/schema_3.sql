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
CREATE SCHEMA tablegc_quarantine_1;
ALTER SCHEMA tablegc_quarantine_1 OWNER TO gc;
CREATE FUNCTION tablegc.ask_for_restore(name text, present regclass, former regclass[]) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
ALTER FUNCTION tablegc.ask_for_restore(name text, present regclass, former regclass[]) OWNER TO gc;
CREATE FUNCTION tablegc.bind_schema_marks() RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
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
    flag_lifted boolean,
    flag text,
    unless_in text,
    archive_waived boolean,
    own_checks text[],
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
ALTER FUNCTION tablegc.change_mark(request tablegc.lease_requests, m tablegc.marks) OWNER TO gc;
CREATE FUNCTION tablegc.check_lease_request() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
ALTER FUNCTION tablegc.check_lease_request() OWNER TO gc;
CREATE FUNCTION tablegc.claim_archives() RETURNS bigint
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  WITH claimed AS (
    UPDATE tablegc.archives SET owner_database = tablegc.this_database(), owner_server = tablegc.this_server()
    WHERE state = 'complete'
      AND (owner_database, owner_server) IS DISTINCT FROM (tablegc.this_database(), tablegc.this_server())
    RETURNING id)
  SELECT count(*) FROM claimed
$$;
ALTER FUNCTION tablegc.claim_archives() OWNER TO gc;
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
CREATE FUNCTION tablegc.explain(relation regclass) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET jit TO 'off'
    AS $$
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
ALTER FUNCTION tablegc.explain(relation regclass) OWNER TO gc;
CREATE FUNCTION tablegc.explain(name text, present regclass, path name[]) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
ALTER FUNCTION tablegc.explain(name text, present regclass, path name[]) OWNER TO gc;
CREATE FUNCTION tablegc.formerly(name text, path name[]) RETURNS SETOF regclass
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT relid::regclass FROM tablegc.usable_in_quarantine
  WHERE table_name = (tablegc.parse_name(name, path)).relation AND schema_name = ANY ((tablegc.parse_name(name, path)).schemas)
  ORDER BY since DESC
$$;
ALTER FUNCTION tablegc.formerly(name text, path name[]) OWNER TO gc;
CREATE FUNCTION tablegc.hold(tbl regclass, lasting interval) RETURNS void
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$SELECT tablegc.hold(tbl, NULL, lasting)$$;
ALTER FUNCTION tablegc.hold(tbl regclass, lasting interval) OWNER TO gc;
CREATE FUNCTION tablegc.hold(tbl regclass, note text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb, note) VALUES (tbl, false, 'hold', $2); END $_$;
ALTER FUNCTION tablegc.hold(tbl regclass, note text) OWNER TO gc;
CREATE FUNCTION tablegc.hold(tbl regclass, note text, lasting interval) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
  INSERT INTO tablegc.lease_requests (relid, verb, note, ends_at) VALUES (tbl, 'hold', $2, clock_timestamp() + lasting);
END $_$;
ALTER FUNCTION tablegc.hold(tbl regclass, note text, lasting interval) OWNER TO gc;
CREATE FUNCTION tablegc.hold(tbl text, note text DEFAULT NULL::text, lasting interval DEFAULT NULL::interval) RETURNS void
    LANGUAGE plpgsql
    AS $$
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
ALTER FUNCTION tablegc.hold(tbl text, note text, lasting interval) OWNER TO gc;
CREATE FUNCTION tablegc.hold_namesakes(request tablegc.lease_requests, held tablegc.marks) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
ALTER FUNCTION tablegc.hold_namesakes(request tablegc.lease_requests, held tablegc.marks) OWNER TO gc;
CREATE FUNCTION tablegc.hold_schema(schema_name text, lasting interval) RETURNS void
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$SELECT tablegc.hold_schema(schema_name, NULL, lasting)$$;
ALTER FUNCTION tablegc.hold_schema(schema_name text, lasting interval) OWNER TO gc;
CREATE FUNCTION tablegc.hold_schema(schema_name text, note text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN INSERT INTO tablegc.lease_requests (relid, is_schema, verb, note) VALUES (schema_name::regnamespace, true, 'hold', $2); END $_$;
ALTER FUNCTION tablegc.hold_schema(schema_name text, note text) OWNER TO gc;
CREATE FUNCTION tablegc.hold_schema(schema_name text, note text, lasting interval) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
  INSERT INTO tablegc.lease_requests (relid, is_schema, verb, note, ends_at)
  VALUES (schema_name::regnamespace, true, 'hold', $2, clock_timestamp() + lasting);
END $_$;
ALTER FUNCTION tablegc.hold_schema(schema_name text, note text, lasting interval) OWNER TO gc;
CREATE FUNCTION tablegc.in_utc(at timestamp with time zone) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI "UTC"')
$$;
ALTER FUNCTION tablegc.in_utc(at timestamp with time zone) OWNER TO gc;
CREATE FUNCTION tablegc.is_managed(schema_name name) RETURNS boolean
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
  SELECT schema_name !~ '^(pg_|tablegc_quarantine_|(tablegc|information_schema)$)'
     AND EXISTS (SELECT FROM tablegc.configurations WHERE tablegc.matches(schema_name, managed_schemas))
$_$;
ALTER FUNCTION tablegc.is_managed(schema_name name) OWNER TO gc;
CREATE FUNCTION tablegc.is_signpost(relation oid) RETURNS boolean
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = relation AND tgname = 'tablegc_signpost')
$$;
ALTER FUNCTION tablegc.is_signpost(relation oid) OWNER TO gc;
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
CREATE FUNCTION tablegc.matches(schema_name name, globs text[]) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT EXISTS (
    SELECT FROM unnest(globs) glob
    WHERE schema_name LIKE translate(regexp_replace(glob, E'([\\\\%_])', E'\\\\\\1', 'g'), '*?', '%_'))
$$;
ALTER FUNCTION tablegc.matches(schema_name name, globs text[]) OWNER TO gc;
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
CREATE FUNCTION tablegc.parse_name(name text, path name[], OUT schemas name[], OUT relation name) RETURNS record
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT CASE cardinality(parts) WHEN 1 THEN path ELSE ARRAY[parts[cardinality(parts) - 1]::name] END,
         parts[cardinality(parts)]::name
  FROM parse_ident(name) parts
$$;
ALTER FUNCTION tablegc.parse_name(name text, path name[], OUT schemas name[], OUT relation name) OWNER TO gc;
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
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    AS $$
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
ALTER FUNCTION tablegc.record_lease_request() OWNER TO gc;
CREATE FUNCTION tablegc.record_mark(event text, m tablegc.marks, caller text, note text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
  INSERT INTO tablegc.ledger (run_id, bytes, relid, event, schema_name, table_name, caller, reason, source, note, kind, owner)
  SELECT 0, 0, m.bound_relid, $1, m.seen_schema, m.seen_name, $3, CASE m.kind WHEN 'hold' THEN 'held' ELSE 'leased' END, '', $4,
         CASE WHEN m.relid = 0 THEN 'schema' WHEN c.relkind = 'v' THEN 'view' WHEN c.relkind = 'm' THEN 'materialized_view'
              WHEN c.relkind = 'f' THEN 'foreign_table' ELSE 'table' END,
         pg_get_userbyid(coalesce(c.relowner, (SELECT nspowner FROM pg_namespace WHERE oid = m.bound_relid)))
  FROM (SELECT) one LEFT JOIN pg_class c ON c.oid = m.relid;
END $_$;
ALTER FUNCTION tablegc.record_mark(event text, m tablegc.marks, caller text, note text) OWNER TO gc;
CREATE FUNCTION tablegc.refuse(counter regclass, moved text) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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
ALTER FUNCTION tablegc.refuse(counter regclass, moved text) OWNER TO gc;
CREATE FUNCTION tablegc.refuse_write() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
  PERFORM tablegc.refuse(TG_ARGV[0]::regclass, TG_ARGV[1]);
  RETURN NULL;
END $$;
ALTER FUNCTION tablegc.refuse_write() OWNER TO gc;
CREATE FUNCTION tablegc.restore(tbl text) RETURNS text
    LANGUAGE plpgsql
    AS $$
BEGIN
  RETURN tablegc.ask_for_restore(tbl, pg_catalog.to_regclass(tbl),
                                 ARRAY(SELECT tablegc.formerly(tbl, pg_catalog.current_schemas(false))));
END $$;
ALTER FUNCTION tablegc.restore(tbl text) OWNER TO gc;
CREATE FUNCTION tablegc.schema_home() RETURNS oid
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT hashtext(concat_ws(' ', 'tablegc.marks'::regclass::oid, 'tablegc'::regnamespace::oid,
                            current_setting('server_version_num')::int / 10000))::oid
$$;
ALTER FUNCTION tablegc.schema_home() OWNER TO gc;
CREATE FUNCTION tablegc.signpost_of(counter name) RETURNS regclass
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT ev_class::regclass
  FROM (SELECT classid, objid FROM pg_depend
        WHERE refclassid = 'pg_class'::regclass AND refobjid = to_regclass('tablegc.' || quote_ident(counter)) OFFSET 0) d,
       LATERAL (SELECT ev_class FROM pg_rewrite WHERE tableoid = d.classid AND oid = d.objid OFFSET 0) r
  WHERE tablegc.is_signpost(ev_class)
  ORDER BY 1 LIMIT 1
$$;
ALTER FUNCTION tablegc.signpost_of(counter name) OWNER TO gc;
CREATE FUNCTION tablegc.this_database() RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT concat(system_identifier, '/', oid) FROM pg_control_system(), pg_database WHERE datname = current_database()
$$;
ALTER FUNCTION tablegc.this_database() OWNER TO gc;
CREATE FUNCTION tablegc.this_server() RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
  SELECT to_char(pg_postmaster_start_time() AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US')
$$;
ALTER FUNCTION tablegc.this_server() OWNER TO gc;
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
CREATE FUNCTION tablegc.why(tbl regclass) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$SELECT tablegc.why(tbl::text)$$;
ALTER FUNCTION tablegc.why(tbl regclass) OWNER TO gc;
CREATE FUNCTION tablegc.why(tbl text) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
  RETURN tablegc.explain(tbl, pg_catalog.to_regclass(tbl), pg_catalog.current_schemas(false));
END $$;
ALTER FUNCTION tablegc.why(tbl text) OWNER TO gc;
CREATE TABLE scratch.tmp_needed (
);
ALTER TABLE scratch.tmp_needed OWNER TO app;
CREATE VIEW public.report AS
 SELECT
   FROM scratch.tmp_needed;
ALTER TABLE public.report OWNER TO app;
CREATE TABLE scratch.held (
);
ALTER TABLE scratch.held OWNER TO app;
CREATE TABLE scratch.leased (
);
ALTER TABLE scratch.leased OWNER TO app;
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
    usage_index_scans bigint DEFAULT 0 NOT NULL,
    proven boolean DEFAULT false NOT NULL,
    fingerprint text,
    failure text,
    retry_at timestamp with time zone,
    in_ledger boolean DEFAULT false NOT NULL,
    refers_to jsonb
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
    unneeded_since timestamp with time zone,
    owner_database text,
    owner_server text,
    keep_for interval,
    part_of bigint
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
CREATE TABLE tablegc.configurations (
    name text NOT NULL,
    file text DEFAULT ''::text NOT NULL,
    used_at timestamp with time zone DEFAULT now() NOT NULL,
    managed_schemas text[] NOT NULL,
    exclude text[] NOT NULL,
    min_lease interval,
    max_lease interval
);
ALTER TABLE tablegc.configurations OWNER TO gc;
CREATE TABLE tablegc.configured_rules (
    configuration text NOT NULL,
    place bigint NOT NULL,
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
    keep_archives_for interval,
    unless_in text NOT NULL,
    allow_empty_registry boolean NOT NULL
);
ALTER TABLE tablegc.configured_rules OWNER TO gc;
CREATE TABLE tablegc.control (
    singleton boolean DEFAULT true NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    pause_note text DEFAULT ''::text NOT NULL,
    alive_at timestamp with time zone DEFAULT now() NOT NULL,
    away_since timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    away_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    server_started timestamp with time zone,
    configurations_changed bigint DEFAULT 0 NOT NULL,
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
    root_run bigint DEFAULT 0 NOT NULL,
    owner name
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
CREATE TABLE tablegc.loading (
    moved_to name NOT NULL,
    moved_as name NOT NULL,
    archive bigint NOT NULL,
    step bigint NOT NULL
);
ALTER TABLE tablegc.loading OWNER TO gc;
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
CREATE VIEW tablegc.my_drops WITH (security_barrier='true') AS
 SELECT ledger.schema_name,
    ledger.table_name,
    ledger.at,
    ledger.caller,
    NULLIF(ledger.run_id, (0)::bigint) AS run_id
   FROM tablegc.ledger
  WHERE ((ledger.event = ANY (ARRAY['dropped'::text, 'dropped_by_hand'::text])) AND pg_has_role(( SELECT pg_roles.oid
           FROM pg_roles
          WHERE (pg_roles.rolname = ledger.owner)), 'USAGE'::text));
ALTER TABLE tablegc.my_drops OWNER TO gc;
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
    m.flag_lifted,
    m.flag,
    m.unless_in,
    m.archive_waived,
    m.own_checks,
    d.in_doubt
   FROM tablegc.marks m,
    LATERAL ( SELECT (m.bound_home <> ( SELECT tablegc.schema_home() AS schema_home)) AS "?column?") d(in_doubt)
  WHERE (((m.relid)::oid = (0)::oid) AND (((m.kind = 'hold'::text) AND (m.ends_at <= now())) IS NOT TRUE));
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
    m.flag_lifted,
    m.flag,
    m.unless_in,
    m.archive_waived,
    m.own_checks,
    d.in_doubt
   FROM tablegc.marks m,
    LATERAL ( SELECT ((m.bound_home <> ('tablegc.marks'::regclass)::oid) AND ((m.relid)::oid = m.bound_relid)) AS "?column?") d(in_doubt)
  WHERE (((NOT d.in_doubt) OR (NOT (EXISTS ( SELECT
           FROM (pg_class c
             JOIN pg_namespace n ON ((n.oid = c.relnamespace)))
          WHERE ((c.oid = (m.relid)::oid) AND ((n.nspname <> m.seen_schema) OR (c.relname <> m.seen_name))))))) AND (((m.kind = 'hold'::text) AND (m.ends_at <= now())) IS NOT TRUE));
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
    m.flag_lifted,
    m.flag,
    m.unless_in,
    m.archive_waived,
    m.own_checks,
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
    m.flag_lifted,
    m.flag,
    m.unless_in,
    m.archive_waived,
    m.own_checks,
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
            present_marks.flag_lifted AS in_doubt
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
CREATE TABLE tablegc.notices (
    id bigint NOT NULL,
    news text NOT NULL,
    details text NOT NULL,
    rule text NOT NULL,
    promised interval NOT NULL,
    told_at timestamp with time zone,
    tried_at timestamp with time zone NOT NULL,
    reserved_until timestamp with time zone,
    failure text
);
ALTER TABLE tablegc.notices OWNER TO gc;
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
CREATE TABLE tablegc.returned (
    moved_to name NOT NULL,
    moved_as name NOT NULL,
    schema_name name NOT NULL,
    table_name name NOT NULL
);
ALTER TABLE tablegc.returned OWNER TO gc;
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
    idle_xid xid8 DEFAULT COALESCE(pg_current_xact_id_if_assigned(), pg_snapshot_xmax(pg_current_snapshot())) NOT NULL,
    usage_deletes bigint,
    usage_index_scans bigint,
    usage_rows_read bigint,
    usage_calls bigint,
    usage_polls bigint,
    used_at timestamp with time zone,
    read_until timestamp with time zone,
    oldest_xid xid8 DEFAULT pg_snapshot_xmin(pg_current_snapshot())
);
ALTER TABLE tablegc.sightings OWNER TO gc;
CREATE TABLE tablegc.signposts (
    moved_to name NOT NULL,
    table_name name NOT NULL,
    schema_name name NOT NULL,
    counter name NOT NULL,
    placed_at timestamp with time zone,
    failure text
);
ALTER TABLE tablegc.signposts OWNER TO gc;
CREATE TABLE tablegc.surveys (
    schema_glob text NOT NULL,
    at timestamp with time zone NOT NULL
);
ALTER TABLE tablegc.surveys OWNER TO gc;
CREATE TABLE tablegc.unseen_standbys (
    configuration text NOT NULL,
    name text NOT NULL,
    seen_at timestamp with time zone NOT NULL
);
ALTER TABLE tablegc.unseen_standbys OWNER TO gc;
CREATE SEQUENCE tablegc.untouched
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE tablegc.untouched OWNER TO gc;
CREATE VIEW tablegc.usable WITH (security_barrier='true') AS
 SELECT c.oid AS relid,
    format('%I.%I'::text, n.nspname, c.relname) AS present_name,
    pg_get_userbyid(c.relowner) AS owner,
    tablegc.is_managed(n.nspname) AS managed,
    h.caller AS held_by,
    h.ends_at AS held_until,
    h.source AS restore_asked_by,
        CASE
            WHEN pg_has_role(c.relowner, 'USAGE'::text) THEN h.note
            ELSE NULL::text
        END AS note,
    GREATEST(l.ends_at, ( SELECT b.ends_at
           FROM tablegc.heartbeats b
          WHERE ((b.owner = l.owner) AND (NOT l.released)))) AS leased_until,
    o.state,
    o.reason,
    o.action,
    o.rule,
    o.due_at,
    ( SELECT format('%I.%I'::text, d.parent_schema, d.parent_name) AS format
           FROM tablegc.valid_marks d
          WHERE (((d.relid)::oid = c.oid) AND ((d.row_type)::oid = c.reltype) AND (d.kind = 'quarantine'::text) AND (d.parent_bound <> ''::text) AND (NOT starts_with((d.moved_to)::text, 'tablegc_quarantine_'::text)))
         LIMIT 1) AS detaching_from
   FROM ((((pg_class c
     JOIN pg_namespace n ON ((n.oid = c.relnamespace)))
     LEFT JOIN tablegc.valid_marks h ON ((((h.relid)::oid = c.oid) AND ((h.row_type)::oid = c.reltype) AND (h.kind = 'hold'::text))))
     LEFT JOIN tablegc.valid_marks l ON ((((l.relid)::oid = c.oid) AND ((l.row_type)::oid = c.reltype) AND (l.kind = 'lease'::text))))
     LEFT JOIN tablegc.outlook o ON (((o.id = (c.oid)::bigint) AND (o.name = format('%I.%I'::text, n.nspname, c.relname)) AND (o.marked = (COALESCE(h.kind, l.kind) IS NOT NULL)))))
  WHERE ((c.relkind = ANY (ARRAY['r'::"char", 'p'::"char", 'v'::"char", 'm'::"char", 'f'::"char"])) AND has_schema_privilege(n.oid, 'USAGE'::text) AND ((c.relkind <> 'v'::"char") OR (NOT tablegc.is_signpost(c.oid))) AND (pg_has_role(c.relowner, 'USAGE'::text) OR has_table_privilege(c.oid, 'DELETE, TRUNCATE'::text) OR has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE'::text)));
ALTER TABLE tablegc.usable OWNER TO gc;
CREATE VIEW tablegc.usable_in_quarantine WITH (security_barrier='true') AS
 SELECT c.oid AS relid,
    q.schema_name,
    COALESCE(NULLIF(q.table_name, ''::name), c.relname) AS table_name,
    (q.table_name = ''::name) AS with_schema,
    q.since,
    (q.since + q.keep_for) AS ends_at,
    q.reason,
    q.source,
    q.stage,
    ((q.flag <> ''::text) AND (q.flag_lifted IS NOT TRUE)) AS flagged,
    NULLIF(q.refusal, ''::text) AS refusal
   FROM (tablegc.present_marks q
     JOIN pg_namespace n ON ((n.nspname = q.moved_to))),
    LATERAL ( SELECT pg_class.oid,
            pg_class.relname
           FROM pg_class
          WHERE ((pg_class.oid = (q.relid)::oid) AND (pg_class.relnamespace = n.oid))
        UNION ALL
         SELECT pg_class.oid,
            pg_class.relname
           FROM pg_class
          WHERE (((q.relid)::oid = (0)::oid) AND (pg_class.relnamespace = n.oid))) c
  WHERE ((q.kind = 'quarantine'::text) AND starts_with((q.moved_to)::text, 'tablegc_quarantine_'::text) AND (EXISTS ( SELECT
           FROM tablegc.usable u
          WHERE (u.relid = c.oid))));
ALTER TABLE tablegc.usable_in_quarantine OWNER TO gc;
CREATE TABLE tablegc_quarantine_1.tmp_quarantined (
    id integer NOT NULL,
    note text
);
ALTER TABLE tablegc_quarantine_1.tmp_quarantined OWNER TO app;
CREATE SEQUENCE tablegc_quarantine_1.tmp_quarantined_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE tablegc_quarantine_1.tmp_quarantined_id_seq OWNER TO app;
ALTER SEQUENCE tablegc_quarantine_1.tmp_quarantined_id_seq OWNED BY tablegc_quarantine_1.tmp_quarantined.id;
ALTER TABLE ONLY tablegc_quarantine_1.tmp_quarantined ALTER COLUMN id SET DEFAULT nextval('tablegc_quarantine_1.tmp_quarantined_id_seq'::regclass);
COPY scratch.held  FROM stdin;
\.
COPY scratch.leased  FROM stdin;
\.
COPY scratch.tmp_needed  FROM stdin;
\.
COPY tablegc.archived (archive, id, row_type, kind, moved_to, moved_as, schema_name, table_name, owner, run_id, root, root_schema, root_name, bytes, usage_count, usage_epoch, usage_writes, parent, parent_schema, parent_name, parent_bound, definition, usage_index_scans, proven, fingerprint, failure, retry_at, in_ledger, refers_to) FROM stdin;
\.
COPY tablegc.archives (id, state, place, bytes, sha256, rule, instance, saved_at, error, unneeded_since, owner_database, owner_server, keep_for, part_of) FROM stdin;
\.
COPY tablegc.configurations (name, file, used_at, managed_schemas, exclude, min_lease, max_lease) FROM stdin;
stored		2027-01-04 16:54:42.203744+00	{scratch}	{}	00:00:00	\N
\.
COPY tablegc.configured_rules (configuration, place, name, schemas, tables, owners, exclude, kinds, take_along, action, keep_for, archive_to, keep_archives_for, unless_in, allow_empty_registry) FROM stdin;
stored	1	tmp	{}	{glob:tmp_*}	{}	{}	{table}	{}	quarantine	864000:00:00		\N		f
\.
COPY tablegc.control (singleton, paused, pause_note, alive_at, away_since, away_until, server_started, configurations_changed) FROM stdin;
t	t	by root (unverified) at unix socket: for the record	2027-01-04 16:54:42.206078+00	2027-01-04 16:54:41.250684+00	2027-01-04 16:54:41.348068+00	2027-01-04 16:54:38.887888+00	1
\.
COPY tablegc.gate  FROM stdin;
\.
COPY tablegc.heartbeats (owner, ends_at) FROM stdin;
job	2125-07-29 16:54:41.41252+00
\.
COPY tablegc.lease_requests (relid, ends_at, ttl, owner, keep_for, take_along, is_schema, verb, note, taken_by) FROM stdin;
\.
COPY tablegc.ledger (id, at, run_id, bytes, relid, event, schema_name, table_name, caller, reason, source, kind, archive, archive_bytes, archive_sha256, rule_text, evidence, dated_at, idle_since, leased_by, approved, note, root, root_schema, root_name, root_run, owner) FROM stdin;
1	2027-01-04 16:54:41.371199+00	0	0	16391	held	scratch	held	root (unverified) at unix socket	held		table	\N	\N	\N	\N	\N	\N	\N	\N	f	audit	0			0	app
2	2027-01-04 16:54:41.484064+00	0	0	16397	released	scratch	released	root (unverified) at unix socket	leased		table	\N	\N	\N	\N	\N	\N	\N	root (unverified) at unix socket	f	\N	0			0	app
3	2027-01-04 16:54:42.175847+00	1	32768	16408	quarantined	scratch	tmp_quarantined	root (unverified) at unix socket	rule	tmp	table	\N	\N	\N	quarantine tmp_* in managed schemas, at any age; drop them 36000 days later	first_seen	2027-01-04 16:54:41.362338+00	\N	\N	f	\N	0			0	app
4	2027-01-04 16:54:42.192513+00	1	0	16397	dropped	scratch	released	root (unverified) at unix socket	lease_ended		table	\N	\N	\N	\N	\N	\N	\N	root (unverified) at unix socket	f	a lease of 1 hour, which was released at 2027-01-04 16:54:41 UTC	0			0	app
\.
COPY tablegc.loading (moved_to, moved_as, archive, step) FROM stdin;
\.
COPY tablegc.marks (relid, kind, row_type, bound_relid, bound_home, seen_schema, seen_name, schema_name, table_name, note, ttl, action, keep_for, released, run_id, parent, parent_schema, parent_name, parent_bound, since, caller, taken_by, ends_at, owner, take_along, moved_to, stage, reason, source, unit_size, lost, new_schema, new_name, alone, refusal, archive_to, archived_by, flag_lifted, flag, unless_in, archive_waived, own_checks) FROM stdin;
scratch.held	hold	scratch.held	16391	16441	scratch	held	\N	\N	audit	\N	\N	\N	f	0	\N	\N	\N	\N	2027-01-04 16:54:41.369205+00	root (unverified) at unix socket	\N	\N	\N	\N	\N	\N	\N	\N	\N	0	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
scratch.leased	lease	scratch.leased	16394	16441	scratch	leased	scratch	leased	\N	864000:00:00	\N	\N	f	\N	-	\N	\N	\N	\N		root (unverified) at unix socket	2125-07-29 16:54:41.406152+00	job	{}	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
tablegc_quarantine_1.tmp_quarantined	quarantine	tablegc_quarantine_1.tmp_quarantined	16408	16441	tablegc_quarantine_1	tmp_quarantined	scratch	tmp_quarantined	\N	\N	quarantine	864000:00:00	f	1	-				2027-01-04 16:54:42.172468+00			\N	\N	\N	tablegc_quarantine_1	quarantined	rule	tmp	1	0			f				f			f	\N
\.
COPY tablegc.migrations (version, applied_at) FROM stdin;
1	2027-01-04 16:54:41.250684+00
2	2027-01-04 16:54:41.250684+00
3	2027-01-04 16:54:41.250684+00
\.
COPY tablegc.model (singleton, fingerprint, samples, coefficients, timings) FROM stdin;
t	PostgreSQL 15.20, 16384 buffers, 7808 locks	11	{"file": 10.929121603582564, "move": 45.15685551875644, "page": 1.0882750769448166, "scan": 3.4467958737510216, "batch": 1.291824552335438, "table": 5.741267892175564, "commit": 0.24267276765116377, "object": 17.154277155588073, "renamed": 39.209776355629884, "sibling": 3, "live_tie": 120, "companion": 7.541605915116606, "check_live": 5, "check_move": 5.034126455591696, "contention": 0.6240856455063732, "live_batch": 5, "check_batch": 5.973978006261673, "check_table": 15.093686612702085, "move_commit": 9.550953464208511, "scan_linear": 0.353450219519619, "scan_search": 1.7941599369976549, "tail_contention": 2.230209924823861}	[{"live": false, "files": 1, "pages": 0, "probe": true, "action": "drop", "tables": 1, "objects": 3, "renamed": 0, "parallel": 1, "siblings": 0, "work_seconds": 0.001236475, "checks_seconds": 0.004861984, "commit_seconds": 0.000229441}, {"live": false, "files": 150, "pages": 0, "probe": true, "action": "drop", "tables": 150, "objects": 450, "renamed": 0, "parallel": 1, "siblings": 0, "work_seconds": 0.00940783, "checks_seconds": 0.008310602, "commit_seconds": 0.002166465}, {"live": false, "files": 200, "pages": 80, "probe": true, "action": "drop", "tables": 40, "objects": 400, "renamed": 0, "parallel": 1, "siblings": 0, "work_seconds": 0.011499825, "checks_seconds": 0.007340462, "commit_seconds": 0.004037571}, {"live": false, "files": 20, "pages": 0, "probe": true, "action": "drop", "tables": 20, "objects": 60, "renamed": 0, "parallel": 1, "siblings": 0, "work_seconds": 0.0024129, "checks_seconds": 0.006588587, "commit_seconds": 0.000562255}, {"live": false, "files": 21, "pages": 0, "probe": true, "action": "drop", "tables": 21, "objects": 63, "renamed": 0, "parallel": 1, "siblings": 0, "work_seconds": 0.002152234, "checks_seconds": 0.005114088, "commit_seconds": 0.000683334}, {"live": false, "files": 2, "pages": 2000, "probe": true, "action": "drop", "tables": 2, "objects": 6, "renamed": 0, "parallel": 1, "siblings": 0, "work_seconds": 0.001344305, "checks_seconds": 0.005628522, "commit_seconds": 0.002514061}, {"live": false, "files": 1, "pages": 0, "probe": true, "action": "drop", "tables": 1, "objects": 3, "renamed": 0, "parallel": 1, "siblings": 0, "work_seconds": 0.001363193, "checks_seconds": 0.005609173, "commit_seconds": 0.000301648}, {"live": false, "files": 400, "pages": 160, "probe": true, "action": "drop", "tables": 80, "objects": 800, "renamed": 0, "parallel": 1, "siblings": 0, "work_seconds": 0.020308206, "checks_seconds": 0.007907334, "commit_seconds": 0.006971314}, {"live": false, "files": 400, "pages": 0, "probe": true, "action": "drop", "tables": 400, "objects": 1200, "renamed": 0, "parallel": 1, "siblings": 0, "work_seconds": 0.022522561, "checks_seconds": 0.011411804, "commit_seconds": 0.00503348}, {"live": false, "files": 5, "pages": 4, "probe": false, "action": "quarantine", "tables": 1, "objects": 9, "renamed": 0, "parallel": 1.5, "siblings": 0, "work_seconds": 0.003390601, "checks_seconds": 0.008286437, "commit_seconds": 0.001500026}, {"live": false, "files": 1, "pages": 0, "probe": false, "action": "drop", "tables": 1, "objects": 3, "renamed": 0, "parallel": 1.5, "siblings": 0, "work_seconds": 0.002740497, "checks_seconds": 0.011371835, "commit_seconds": 0.0014284}]
\.
COPY tablegc.moved_statistics (moved_to, moved_as, schema_name, name) FROM stdin;
\.
COPY tablegc.notices (id, news, details, rule, promised, told_at, tried_at, reserved_until, failure) FROM stdin;
\.
COPY tablegc.outlook (id, name, known_as, state, reason, action, rule, due_at, marked) FROM stdin;
16400	scratch.tmp_needed	\N	blocked	dependent	quarantine	tmp	2027-01-04 16:54:41.362338+00	f
16391	scratch.held	\N	held	held	\N	\N	\N	t
16408	tablegc_quarantine_1.tmp_quarantined	scratch.tmp_quarantined	quarantined	quarantined	drop	\N	2125-07-29 16:54:42.172468+00	f
16394	scratch.leased	\N	leased	leased	drop	\N	2125-07-29 16:54:41.41252+00	t
\.
COPY tablegc.requests (id, at, relids) FROM stdin;
HoldTablesRequest 2c95738148c2fa73 :76eb58a5fb7df4b986b6388e8c12f430	2027-01-04 16:54:41.361945+00	{16391}
RegisterTablesRequest 239c067ed42aa809 :1651c29f4afd4b1a73fc8536ca8e2f89	2027-01-04 16:54:41.401587+00	{16394}
RegisterTablesRequest 8751a4497b004b81 :476acff3abc0d8154a0aba4b4f7376d6	2027-01-04 16:54:41.444708+00	{16397}
ReleaseLeasesRequest dd2cc527a2859562 :bd998169d77a7c6d110acbdd3f1b324e	2027-01-04 16:54:41.477641+00	{16397}
\.
COPY tablegc.returned (moved_to, moved_as, schema_name, table_name) FROM stdin;
\.
COPY tablegc.runs (id, request_id, caller, instance, state, message, cancel_requested, started_at, saved_at, predicted, actual, planned, dropped, quarantined, set_aside, remaining, freed_bytes, batches, others) FROM stdin;
1	e36ba0c47dfbdd742e5e4ee6a6eb2436	root (unverified) at unix socket	db-0 unix:/tmp/tmp.dP3ZKnpxaQ/socket	succeeded		f	2027-01-04 16:54:42.16436+00	2027-01-04 16:54:42.20066+00	00:00:00.013744	00:00:00.036261	2	1	1	0	1	0	2	[]
\.
COPY tablegc.set_aside (run_id, place, schema_name, table_name, reason, explanation) FROM stdin;
1	1	scratch	tmp_needed	dependent	scratch.tmp_needed stays: view public.report depends on it. Remove what depends on it, or hold the table.
\.
COPY tablegc.sightings (relid, row_type, schema_name, table_name, first_seen, idle_since, usage_count, usage_epoch, usage_dumps, renamed, used, usage_writes, catalog, idle_xid, usage_deletes, usage_index_scans, usage_rows_read, usage_calls, usage_polls, used_at, read_until, oldest_xid) FROM stdin;
16390	0	scratch		2027-01-04 16:54:41.362338+00	2027-01-04 16:54:41.362338+00	\N	\N	\N	f	f	\N	2615	735	\N	\N	\N	\N	\N	\N	\N	735
16408	16410	tablegc_quarantine_1	tmp_quarantined	2027-01-04 16:54:42.172468+00	2027-01-04 16:54:42.172468+00	2	-753060555	0	f	f	1	0	764	0	0	0	3	1	\N	\N	764
16391	16393	scratch	held	2027-01-04 16:54:41.362338+00	2027-01-04 16:54:42.212332+00	0	-753060572	0	f	f	0	0	769	0	0	0	0	0	\N	\N	735
16394	16396	scratch	leased	2027-01-04 16:54:41.362338+00	2027-01-04 16:54:42.212332+00	0	-753060569	0	f	f	0	0	769	0	0	0	0	0	\N	\N	735
16400	16402	scratch	tmp_needed	2027-01-04 16:54:41.362338+00	2027-01-04 16:54:42.212332+00	0	-753060563	0	f	f	0	0	769	0	0	0	0	0	\N	\N	735
\.
COPY tablegc.signposts (moved_to, table_name, schema_name, counter, placed_at, failure) FROM stdin;
\.
COPY tablegc.surveys (schema_glob, at) FROM stdin;
scratch	2027-01-04 16:54:42.194992+00
\.
COPY tablegc.unseen_standbys (configuration, name, seen_at) FROM stdin;
\.
COPY tablegc_quarantine_1.tmp_quarantined (id, note) FROM stdin;
1	precious
\.
SELECT pg_catalog.setval('tablegc.archives_id_seq', 1, false);
SELECT pg_catalog.setval('tablegc.ledger_id_seq', 4, true);
SELECT pg_catalog.setval('tablegc.quarantine_numbers', 1, true);
SELECT pg_catalog.setval('tablegc.runs_id_seq', 1, true);
SELECT pg_catalog.setval('tablegc.untouched', 1, false);
SELECT pg_catalog.setval('tablegc_quarantine_1.tmp_quarantined_id_seq', 1, true);
ALTER TABLE ONLY tablegc.archived
    ADD CONSTRAINT archived_pkey PRIMARY KEY (archive, id);
ALTER TABLE ONLY tablegc.archives
    ADD CONSTRAINT archives_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tablegc.configurations
    ADD CONSTRAINT configurations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY tablegc.configured_rules
    ADD CONSTRAINT configured_rules_pkey PRIMARY KEY (configuration, place);
ALTER TABLE ONLY tablegc.control
    ADD CONSTRAINT control_pkey PRIMARY KEY (singleton);
ALTER TABLE ONLY tablegc.heartbeats
    ADD CONSTRAINT heartbeats_pkey PRIMARY KEY (owner);
ALTER TABLE ONLY tablegc.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tablegc.loading
    ADD CONSTRAINT loading_pkey PRIMARY KEY (moved_to, moved_as, archive, step);
ALTER TABLE ONLY tablegc.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (relid, kind, bound_relid);
ALTER TABLE ONLY tablegc.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY tablegc.model
    ADD CONSTRAINT model_pkey PRIMARY KEY (singleton);
ALTER TABLE ONLY tablegc.moved_statistics
    ADD CONSTRAINT moved_statistics_pkey PRIMARY KEY (moved_to, moved_as);
ALTER TABLE ONLY tablegc.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (id, news, details);
ALTER TABLE ONLY tablegc.outlook
    ADD CONSTRAINT outlook_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tablegc.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tablegc.returned
    ADD CONSTRAINT returned_pkey PRIMARY KEY (moved_to, moved_as);
ALTER TABLE ONLY tablegc.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tablegc.runs
    ADD CONSTRAINT runs_request_id_key UNIQUE (request_id);
ALTER TABLE ONLY tablegc.set_aside
    ADD CONSTRAINT set_aside_pkey PRIMARY KEY (run_id, place);
ALTER TABLE ONLY tablegc.sightings
    ADD CONSTRAINT sightings_pkey PRIMARY KEY (relid, catalog);
ALTER TABLE ONLY tablegc.signposts
    ADD CONSTRAINT signposts_pkey PRIMARY KEY (moved_to, table_name);
ALTER TABLE ONLY tablegc.surveys
    ADD CONSTRAINT surveys_pkey PRIMARY KEY (schema_glob);
ALTER TABLE ONLY tablegc.unseen_standbys
    ADD CONSTRAINT unseen_standbys_pkey PRIMARY KEY (configuration, name);
ALTER TABLE ONLY tablegc_quarantine_1.tmp_quarantined
    ADD CONSTRAINT tmp_quarantined_pkey PRIMARY KEY (id);
CREATE INDEX archived_by_id ON tablegc.archived USING btree (id, archive);
CREATE INDEX archived_by_name ON tablegc.archived USING btree (table_name, schema_name);
CREATE INDEX archived_by_quarantine_name ON tablegc.archived USING btree (moved_to, moved_as);
CREATE INDEX archived_by_root ON tablegc.archived USING btree (root, archive);
CREATE INDEX archived_by_run ON tablegc.archived USING btree (run_id);
CREATE INDEX archived_by_schema ON tablegc.archived USING btree (schema_name);
CREATE INDEX ledger_by_name ON tablegc.ledger USING btree (table_name);
CREATE INDEX ledger_by_root ON tablegc.ledger USING btree (root, run_id, root_run, event, id) WHERE (root <> (0)::oid);
CREATE INDEX ledger_by_root_name ON tablegc.ledger USING btree (root_name) WHERE (root <> (0)::oid);
CREATE INDEX ledger_by_run ON tablegc.ledger USING btree (run_id, id);
CREATE INDEX ledger_by_time ON tablegc.ledger USING btree (at);
CREATE INDEX marks_by_origin ON tablegc.marks USING btree (table_name) WHERE (kind = 'quarantine'::text);
CREATE INDEX marks_by_owner ON tablegc.marks USING btree (owner) WHERE (kind = 'lease'::text);
CREATE INDEX marks_by_parent ON tablegc.marks USING btree (parent) WHERE (kind = 'quarantine'::text);
CREATE INDEX marks_of_schemas_by_home ON tablegc.marks USING btree (bound_home) WHERE ((relid)::oid = (0)::oid);
CREATE INDEX marks_that_hold ON tablegc.marks USING btree (since) WHERE (kind = 'hold'::text);
CREATE INDEX marks_that_leave ON tablegc.marks USING btree (since) WHERE (stage = 'leaving'::text);
CREATE INDEX marks_that_return ON tablegc.marks USING btree (since) WHERE (stage = 'returning'::text);
CREATE INDEX requests_by_time ON tablegc.requests USING btree (at);
CREATE INDEX runs_under_way ON tablegc.runs USING btree (id) WHERE (state = 'running'::text);
CREATE INDEX sightings_being_read ON tablegc.sightings USING btree (read_until) WHERE (read_until IS NOT NULL);
CREATE INDEX signposts_by_name ON tablegc.signposts USING btree (schema_name, table_name);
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
ALTER TABLE ONLY tablegc.configured_rules
    ADD CONSTRAINT configured_rules_configuration_fkey FOREIGN KEY (configuration) REFERENCES tablegc.configurations(name) ON DELETE CASCADE;
ALTER TABLE ONLY tablegc.set_aside
    ADD CONSTRAINT set_aside_run_id_fkey FOREIGN KEY (run_id) REFERENCES tablegc.runs(id) ON DELETE CASCADE;
GRANT USAGE ON SCHEMA tablegc TO PUBLIC;
GRANT USAGE ON SCHEMA tablegc_quarantine_1 TO app;
GRANT INSERT ON TABLE tablegc.lease_requests TO PUBLIC;
GRANT SELECT ON TABLE tablegc.lease_requests TO app;
GRANT SELECT ON TABLE tablegc.marks TO app;
REVOKE ALL ON FUNCTION tablegc.pass_gate() FROM PUBLIC;
REVOKE ALL ON FUNCTION tablegc.record_lease_request() FROM PUBLIC;
GRANT SELECT ON TABLE tablegc.archived TO app;
GRANT SELECT ON TABLE tablegc.archives TO app;
GRANT SELECT ON SEQUENCE tablegc.archives_id_seq TO app;
GRANT SELECT ON TABLE tablegc.configurations TO app;
GRANT SELECT ON TABLE tablegc.configured_rules TO app;
GRANT SELECT ON TABLE tablegc.control TO app;
GRANT SELECT ON TABLE tablegc.gate TO app;
GRANT SELECT ON TABLE tablegc.heartbeats TO app;
GRANT SELECT ON TABLE tablegc.ledger TO app;
GRANT SELECT ON SEQUENCE tablegc.ledger_id_seq TO app;
GRANT SELECT ON TABLE tablegc.loading TO app;
GRANT SELECT ON TABLE tablegc.migrations TO app;
GRANT SELECT ON TABLE tablegc.model TO app;
GRANT SELECT ON TABLE tablegc.moved_statistics TO app;
GRANT SELECT ON TABLE tablegc.my_drops TO PUBLIC;
GRANT SELECT ON TABLE tablegc.my_drops TO app;
GRANT SELECT ON TABLE tablegc.outlook TO app;
GRANT SELECT ON TABLE tablegc.schema_marks TO app;
GRANT SELECT ON TABLE tablegc.valid_marks TO app;
GRANT SELECT ON TABLE tablegc.present_marks TO app;
GRANT SELECT ON TABLE tablegc.my_tables TO PUBLIC;
GRANT SELECT ON TABLE tablegc.my_tables TO app;
GRANT SELECT ON TABLE tablegc.notices TO app;
GRANT SELECT ON SEQUENCE tablegc.quarantine_numbers TO app;
GRANT SELECT ON TABLE tablegc.requests TO app;
GRANT SELECT ON TABLE tablegc.reserve TO app;
GRANT SELECT ON TABLE tablegc.returned TO app;
GRANT SELECT ON TABLE tablegc.runs TO app;
GRANT SELECT ON SEQUENCE tablegc.runs_id_seq TO app;
GRANT SELECT ON TABLE tablegc.set_aside TO app;
GRANT SELECT ON TABLE tablegc.sightings TO app;
GRANT SELECT ON TABLE tablegc.signposts TO app;
GRANT SELECT ON TABLE tablegc.surveys TO app;
GRANT SELECT ON TABLE tablegc.unseen_standbys TO app;
GRANT SELECT ON SEQUENCE tablegc.untouched TO app;
GRANT SELECT ON TABLE tablegc.usable TO PUBLIC;
GRANT SELECT ON TABLE tablegc.usable TO app;
GRANT SELECT ON TABLE tablegc.usable_in_quarantine TO PUBLIC;
GRANT SELECT ON TABLE tablegc.usable_in_quarantine TO app;
