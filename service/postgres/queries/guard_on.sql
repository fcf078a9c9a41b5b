-- Installs the guard, which docs/guard.md describes. An administrator runs this script.
--
-- An event trigger runs in the session of whoever drops something, who may be a superuser. If
-- tablegc's role owned the trigger's function, that role could run any code as that superuser. So
-- the functions belong to a role that can do nothing else, and run with that role's rights.
DO $$ BEGIN
  CREATE ROLE tablegc_guard NOLOGIN;
EXCEPTION WHEN duplicate_object THEN  -- The guard is on in another database.
END $$;
GRANT SELECT ON tablegc.marks, tablegc.valid_marks, tablegc.schema_marks TO tablegc_guard;
GRANT INSERT ON tablegc.ledger, tablegc.marks TO tablegc_guard;

-- Returns why one of the dropped objects must stay. If all may go, records them and returns null.
-- The function is volatile, so it sees a hold that was placed while the DROP waited for its lock.
CREATE FUNCTION tablegc.guard_check(dropped jsonb, OUT message text, OUT hint text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '100ms' SET jit = off AS $$
DECLARE
  who text := format('role %I', coalesce(nullif(current_setting('role'), 'none'), session_user));
BEGIN
  SELECT CASE m.kind WHEN 'hold' THEN format('%s is held by %s, so it cannot be dropped', d.what, m.caller)
                     ELSE format('%s is in quarantine, so it cannot be dropped', d.what) END,
         CASE WHEN m.kind = 'hold' AND m.taken_by IS NOT NULL
              THEN format('Its owner can lift the hold with: SELECT tablegc.%s(%L);', CASE m.relid WHEN 0 THEN 'unhold_schema' ELSE 'unhold' END, m.name)
              WHEN m.kind = 'hold' THEN 'An operator can lift the hold with: tablegc unhold ' || m.argument
              ELSE format('An operator can have it dropped by the next run with: tablegc release %s', m.argument) END
  INTO message, hint
  FROM jsonb_to_recordset(dropped) d(what text, schema_name text, namespace oid, line oid[], names text[]),
       LATERAL (SELECT kind, caller, taken_by, relid::oid, d.names[array_position(d.line, relid::oid)] AS name
                FROM tablegc.valid_marks
                WHERE relid = ANY (d.line) AND (kind = 'hold' OR kind = 'quarantine' AND relid = d.line[1])
                UNION ALL
                SELECT kind, caller, taken_by, 0, quote_ident(d.schema_name) FROM tablegc.schema_marks
                WHERE id & 4294967295 = d.namespace::bigint AND kind IN ('hold', 'quarantine')) mark,
       -- The name as an argument for a shell.
       LATERAL (SELECT mark.*, concat(CASE mark.relid WHEN 0 THEN '--whole-schema ' END,
                                      '''', replace(mark.name, '''', '''"''"'''), '''') AS argument) m
  ORDER BY m.kind LIMIT 1;
  IF FOUND THEN RETURN; END IF;

  -- Above READ COMMITTED, a query cannot see a hold that is newer than the transaction's snapshot.
  -- The unique index on tablegc.marks still sees it: an INSERT of a hold on the same object raises
  -- serialization_failure. So we try to insert a hold on each dropped object, and then roll those
  -- inserts back.
  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    BEGIN
      INSERT INTO tablegc.marks (kind, row_type, bound_home, seen_schema, seen_name, since, caller, relid, bound_relid)
      SELECT DISTINCT 'hold', 0::oid, 0::oid, '', '', now(), '', k.relid, k.bound_relid
      FROM jsonb_to_recordset(dropped) d(namespace oid, line oid[]),
           LATERAL (SELECT l, l FROM unnest(d.line) l UNION SELECT 0, d.namespace) k(relid, bound_relid)
      WHERE k.bound_relid IS NOT NULL
      ON CONFLICT DO NOTHING;
      RAISE no_data_found;
    EXCEPTION
      WHEN no_data_found THEN
      WHEN serialization_failure THEN
        message := 'something that this statement drops has been held since the transaction began';
        hint := 'Try again in a new transaction, to see which hold that is.';
        RETURN;
    END;
  END IF;

  INSERT INTO tablegc.ledger (event, reason, run_id, source, caller, note, relid, schema_name, table_name, kind, owner, bytes)
  SELECT 'dropped_by_hand', 'gone', 0, '', who || CASE WHEN who = format('role %I', session_user) THEN '' ELSE format(', logged in as %I', session_user) END,
         'transaction ' || pg_current_xact_id()::xid, d.*
  FROM jsonb_to_recordset(dropped) d(relid oid, schema_name text, table_name text, kind text, owner text, bytes bigint)
  WHERE tablegc.is_managed(d.schema_name);
END $$;
REVOKE ALL ON FUNCTION tablegc.guard_check FROM PUBLIC;

-- A stable function reads with the snapshot of the DROP statement itself. So it still finds the
-- owners and the parents of the dropped tables in the catalog.
CREATE FUNCTION tablegc.guard() RETURNS event_trigger LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
  dropped jsonb;
  refusal record;
BEGIN
  -- tablegc checks and records its own drops.
  IF current_setting('tablegc.own_work', true) = 'on'
     AND pg_has_role(session_user, (SELECT nspowner FROM pg_namespace WHERE nspname = 'tablegc'), 'MEMBER') THEN
    RETURN;
  END IF;
  BEGIN
    SELECT jsonb_agg(d) INTO dropped FROM (
      SELECT o.object_type || ' ' || o.object_identity AS what, o.objid AS relid, replace(o.object_type, ' ', '_') AS kind,
             coalesce(o.schema_name, o.object_name) AS schema_name,
             CASE o.object_type WHEN 'schema' THEN '' ELSE o.object_name END AS table_name,
             coalesce(c.relnamespace, n.oid) AS namespace, pg_get_userbyid(coalesce(c.relowner, n.nspowner)) AS owner,
             coalesce(c.relpages, 0) * current_setting('block_size')::bigint AS bytes,
             up.line, up.names
      FROM pg_event_trigger_dropped_objects() o
      LEFT JOIN pg_class c ON o.object_type <> 'schema' AND c.oid = o.objid
      LEFT JOIN pg_namespace n ON o.object_type = 'schema' AND n.oid = o.objid
      -- The relation itself, and then its ancestors.
      CROSS JOIN LATERAL (
        WITH RECURSIVE line(relid) AS (SELECT c.oid UNION SELECT inhparent FROM line JOIN pg_inherits ON inhrelid = relid)
        SELECT array_agg(relid) AS line,
               array_agg((SELECT format('%I.%I', nspname, relname) FROM pg_class a JOIN pg_namespace s ON s.oid = a.relnamespace
                          WHERE a.oid = relid)) AS names
        FROM line) up
      WHERE o.object_type IN ('table', 'view', 'materialized view', 'foreign table', 'schema') AND NOT o.is_temporary) d;
    IF dropped IS NULL THEN RETURN; END IF;
    refusal := tablegc.guard_check(dropped);
  EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'the guard of tablegc could not check or record this drop: %', SQLERRM;
    RETURN;
  END;
  IF refusal.message IS NOT NULL THEN
    RAISE object_in_use USING MESSAGE = refusal.message, HINT = refusal.hint;
  END IF;
END $$;

ALTER FUNCTION tablegc.guard_check OWNER TO tablegc_guard;
ALTER FUNCTION tablegc.guard OWNER TO tablegc_guard;
CREATE EVENT TRIGGER tablegc_guard ON sql_drop EXECUTE FUNCTION tablegc.guard()
