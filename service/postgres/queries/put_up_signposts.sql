-- Returns the statements that put up the signposts of the tables in quarantine that have the names
-- ($1, $2). migrations/003_protections.sql explains the parts of a signpost.
WITH wanted AS MATERIALIZED (
  SELECT c.oid, c.relowner, coalesce(c.relacl, acldefault('r', c.relowner)) AS acl, s.schema_name,
         format('%I.%I', s.schema_name, s.table_name) AS post, format('tablegc.%I', s.counter) AS counter,
         format('%L, %L', format('tablegc.%I', s.counter), format('%I.%I', s.moved_to, s.table_name)) AS arguments
  FROM unnest($1::name[], $2::name[]) t(moved_to, table_name),
       LATERAL (SELECT * FROM tablegc.signposts
                WHERE (moved_to, table_name) = (t.moved_to, t.table_name) AND placed_at IS NULL OFFSET 0) s,
       LATERAL (SELECT * FROM pg_class
                WHERE relname = s.table_name AND relnamespace = to_regnamespace(quote_ident(s.moved_to)) OFFSET 0) c
),
-- The roles that may use a table or one of its columns.
users AS MATERIALIZED (
  SELECT DISTINCT w.oid, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS name, privilege_type
  FROM wanted w,
       LATERAL (SELECT w.acl UNION ALL
                SELECT attacl FROM pg_attribute WHERE attrelid = w.oid AND attnum > 0) a(acl),
       unnest(a.acl) item, aclexplode(ARRAY[item])
  WHERE privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE')
)
SELECT statement
FROM wanted w, unnest(ARRAY[
  format('CREATE MATERIALIZED VIEW %s AS SELECT true AS counter', counter),
  format('ALTER MATERIALIZED VIEW %s OWNER TO %s', counter,
         (SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'tablegc')),
  -- A column of another relation's row type would prevent the drop of that relation, so such a
  -- column becomes text.
  format('CREATE VIEW %s AS SELECT %s true AS tablegc_signpost WHERE tablegc.refuse(%s)', post, (
           SELECT string_agg(format('NULL::%s AS %I, ',
                                    CASE WHEN (SELECT bool_or(typrelid <> 0) FROM pg_type WHERE oid IN (t.oid, t.typelem))
                                         THEN 'pg_catalog.text' ELSE format_type(atttypid, atttypmod) END, attname),
                             '' ORDER BY attnum)
           FROM pg_attribute, LATERAL (SELECT oid, typelem FROM pg_type WHERE oid = atttypid OFFSET 0) t
           WHERE attrelid = w.oid AND attnum > 0 AND NOT attisdropped), arguments),
  format('ALTER VIEW %s ALTER tablegc_signpost SET DEFAULT tablegc.refuse(%s)', post, arguments),
  format('CREATE TRIGGER tablegc_signpost BEFORE INSERT ON %s EXECUTE FUNCTION tablegc.refuse_write(%s)', post, arguments),
  format('CREATE TRIGGER tablegc_signpost_rows INSTEAD OF INSERT OR UPDATE OR DELETE ON %s '
         'FOR EACH ROW EXECUTE FUNCTION tablegc.refuse_write(%s)', post, arguments)]
  || ARRAY(SELECT format('GRANT %s ON %s TO %s', privilege_type, post, name) FROM users WHERE oid = w.oid)
  || ARRAY(SELECT DISTINCT format('GRANT SELECT ON %s TO %s', counter, name) FROM users WHERE oid = w.oid)
  -- The table's owner can then drop the signpost, to use the name for something else.
  || ARRAY(SELECT format('ALTER VIEW %s OWNER TO %s', post, relowner::regrole)
           WHERE has_schema_privilege(relowner, schema_name, 'CREATE') OR current_setting('is_superuser') = 'on'))
  WITH ORDINALITY s(statement, place)
ORDER BY w.oid, place
