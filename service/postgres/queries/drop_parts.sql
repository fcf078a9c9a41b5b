-- Returns the statements that remove the parts $2, of the catalogs $1, from the objects that they
-- belong to. A part that a child inherits is dropped with the parent's part.
-- describe_dependents.sql decides which parts can be removed.
SELECT statement
FROM unnest($1::oid[], $2::oid[]) t(catalog, oid),
     LATERAL (SELECT (pg_identify_object(t.catalog, t.oid, 0)).identity) i,
     LATERAL (
       SELECT 0, format('ALTER TABLE ONLY %s ALTER %I DROP DEFAULT', adrelid::regclass,
                        (SELECT attname FROM pg_attribute WHERE attrelid = adrelid AND attnum = adnum))
       FROM pg_attrdef WHERE t.catalog = tableoid AND oid = t.oid
       UNION ALL
       SELECT coninhcount,
              CASE WHEN conrelid = 0 THEN format('ALTER DOMAIN %s DROP CONSTRAINT %I', contypid::regtype, conname)
                   ELSE format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) END
       FROM pg_constraint WHERE t.catalog = tableoid AND oid = t.oid AND conislocal AND conparentid = 0
       UNION ALL
       SELECT 0, format('ALTER DOMAIN %s DROP DEFAULT', oid::regtype)
       FROM pg_type WHERE t.catalog = tableoid AND oid = t.oid
       UNION ALL
       SELECT 0, 'DROP TRIGGER ' || identity
       FROM pg_trigger WHERE t.catalog = tableoid AND oid = t.oid AND tgparentid = 0
       UNION ALL
       SELECT 0, 'DROP INDEX ' || identity
       FROM pg_class WHERE t.catalog = tableoid AND oid = t.oid AND NOT relispartition
       UNION ALL
       SELECT 0, 'DROP POLICY ' || identity WHERE t.catalog = 'pg_policy'::regclass
       UNION ALL
       SELECT 0, 'DROP STATISTICS ' || identity WHERE t.catalog = 'pg_statistic_ext'::regclass
       UNION ALL
       SELECT 0, 'DROP CAST ' || identity WHERE t.catalog = 'pg_cast'::regclass
       UNION ALL
       -- A view's query cannot be dropped, but it can be replaced with a query that depends on
       -- nothing.
       SELECT 0, CASE WHEN ev_type <> '1' THEN 'DROP RULE ' || identity ELSE (
         SELECT format('CREATE OR REPLACE VIEW %s AS SELECT %s', ev_class::regclass,
                       string_agg(concat('NULL::', format_type(atttypid, atttypmod),
                                         ' COLLATE ' || nullif(attcollation, 0)::regcollation,
                                         ' AS ', quote_ident(attname)), ', ' ORDER BY attnum))
         FROM pg_attribute WHERE attrelid = ev_class AND attnum > 0) END
       FROM pg_rewrite WHERE t.catalog = tableoid AND oid = t.oid) s(inherited, statement)
ORDER BY inherited
