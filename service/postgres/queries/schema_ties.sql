-- Returns the ties that prevent dropping the schemas $1, apart from the ties of their members.
WITH shared(part_catalog, part, part_schema, whole_catalog, whole, whole_schema) AS (
  -- An object that is a part of another, or is silently dropped with it, can be in another schema.
  SELECT tableoid, oid, stxnamespace, 'pg_class'::regclass::oid, stxrelid,
         (SELECT relnamespace FROM pg_class WHERE oid = stxrelid)
  FROM pg_statistic_ext
  UNION ALL
  SELECT tableoid, oid, opcnamespace, 'pg_opfamily'::regclass::oid, opcfamily,
         (SELECT opfnamespace FROM pg_opfamily WHERE oid = opcfamily)
  FROM pg_opclass WHERE oid >= 16384
  UNION ALL
  -- Multiranges, from version 14 on.
  SELECT t.tableoid, t.oid, t.typnamespace, t.tableoid, rngtypid,
         (SELECT typnamespace FROM pg_type WHERE oid = rngtypid)
  FROM pg_range r,
       LATERAL (SELECT tableoid, oid, typnamespace FROM pg_type
                WHERE oid = (to_jsonb(r) ->> 'rngmultitypid')::oid OFFSET 0) t
  WHERE rngtypid >= 16384
  UNION ALL
  SELECT m.tableoid, m.oid, (SELECT opfnamespace FROM pg_opfamily WHERE oid = m.family),
         d.refclassid, d.refobjid, (SELECT schema FROM objects WHERE catalog = d.refclassid AND oid = d.refobjid)
  FROM (SELECT tableoid, oid, amopfamily FROM pg_amop WHERE oid >= 16384
        UNION ALL
        SELECT tableoid, oid, amprocfamily FROM pg_amproc WHERE oid >= 16384) m(tableoid, oid, family),
       LATERAL (SELECT * FROM pg_depend WHERE classid = m.tableoid AND objid = m.oid AND deptype = 'a' OFFSET 0) d
)
SELECT own, 'shared',
       format('%s goes with %s', pg_describe_object(part_catalog, part, 0), pg_describe_object(whole_catalog, whole, 0)),
       other
FROM shared, LATERAL (VALUES (part_schema, whole_schema), (whole_schema, part_schema)) ends(own, other)
WHERE own <> other AND own = ANY ($1::oid[])
UNION ALL
SELECT c.relnamespace, 'unsupported', format('it contains view %s, the signpost of a table in quarantine', c.oid::regclass), NULL
FROM (SELECT tgrelid FROM pg_trigger WHERE tgname = 'tablegc_signpost' OFFSET 0) g,
     LATERAL (SELECT oid, relnamespace FROM pg_class WHERE oid = g.tgrelid OFFSET 0) c
WHERE c.relnamespace = ANY ($1::oid[])
UNION ALL
SELECT s.oid, kind,
       format(CASE kind WHEN 'extension' THEN 'it contains %s'
                        WHEN 'replicated' THEN 'it is published (%s)'
                        ELSE 'it contains %s, which is of a kind that tablegc does not know' END,
              pg_describe_object(d.classid, d.objid, 0)),
       NULL
FROM unnest($1::oid[]) s(oid),
     LATERAL (SELECT classid, objid FROM pg_depend
              WHERE refclassid = 'pg_namespace'::regclass AND refobjid = s.oid
                AND classid NOT IN ('pg_class'::regclass, 'pg_statistic_ext'::regclass,
                                    'pg_opclass'::regclass, 'pg_default_acl'::regclass) OFFSET 0) d,
     LATERAL (SELECT CASE d.classid::regclass::text WHEN 'pg_extension' THEN 'extension'
                                                    WHEN 'pg_publication_namespace' THEN 'replicated'
                                                    ELSE 'unsupported' END) k(kind)
WHERE (SELECT true FROM objects WHERE catalog = d.classid AND oid = d.objid) IS NULL
