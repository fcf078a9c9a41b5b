-- Describes all that an archive has to give back of the relations and schemas ($1, $2), apart from
-- rows. For a schema, the query describes every object in it, except that it only names the
-- relations. Each row has:
--
--   the place of its subject in the list, the name of an object, the object's attributes, its SQL
--   expressions, and for a sequence its name as a regclass.
--
-- The query follows pg_depend, so an object of an unknown kind still gets a row with its name.
-- It leaves out what the server makes and names by itself, and indexes whose build has failed.
WITH RECURSIVE subjects AS (
  SELECT place - 1 AS place, n.name = '' AS is_schema, s.oid AS namespace,
         (SELECT oid FROM pg_class WHERE relname = n.name AND relnamespace = s.oid) AS relation
  FROM unnest($1::name[], $2::name[]) WITH ORDINALITY n(schema_name, name, place),
       LATERAL (SELECT oid FROM pg_namespace WHERE nspname = n.schema_name OFFSET 0) s
),
objects(place, classid, objid) AS (
  SELECT place, CASE WHEN is_schema THEN 'pg_namespace'::regclass ELSE 'pg_class'::regclass END::oid,
         CASE WHEN is_schema THEN namespace ELSE relation END
  FROM subjects WHERE is_schema OR relation IS NOT NULL
  UNION
  SELECT place, d.classid, d.objid
  FROM objects o,
       LATERAL (SELECT classid, objid, deptype FROM pg_depend WHERE refclassid = o.classid AND refobjid = o.objid OFFSET 0) d
  WHERE (deptype IN ('a', 'i') OR o.classid = 'pg_namespace'::regclass OR d.classid = 'pg_cast'::regclass)
    AND CASE d.classid
      WHEN 'pg_class'::regclass THEN (
        SELECT CASE relkind
          WHEN 'i' THEN (SELECT indisvalid FROM pg_index WHERE indexrelid = c.oid)
          WHEN 'S' THEN o.classid = 'pg_class'::regclass OR (
            SELECT true FROM (SELECT refclassid FROM pg_depend WHERE classid = d.classid AND objid = d.objid OFFSET 0) p
            WHERE refclassid = 'pg_class'::regclass LIMIT 1) IS NULL
          ELSE relkind IN ('I', 'c') END
        FROM pg_class c WHERE oid = d.objid)
      WHEN 'pg_constraint'::regclass THEN (
        SELECT o.classid <> 'pg_namespace'::regclass
               AND (contype NOT IN ('c', 'f', 'n') OR conparentid = 0 AND conislocal)
        FROM pg_constraint WHERE oid = d.objid)
      WHEN 'pg_trigger'::regclass THEN (
        SELECT CASE tgparentid WHEN 0 THEN NOT tgisinternal AND tgrelid = o.objid
               ELSE tgenabled <> (SELECT tgenabled FROM pg_trigger WHERE oid = t.tgparentid) END
        FROM pg_trigger t WHERE oid = d.objid)
      WHEN 'pg_statistic_ext'::regclass THEN o.classid = 'pg_class'::regclass
      ELSE true END
)
SELECT place, i.type || ' ' || i.identity,
       concat_ws(', ',
         (SELECT 'owner ' || refobjid::regrole
          FROM (SELECT refobjid, deptype FROM pg_shdepend
                WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
                  AND classid = o.classid AND objid = o.objid OFFSET 0) s WHERE deptype = 'o'),
         (SELECT 'grants ' || array_agg(item::text ORDER BY item::text)::text FROM unnest(d.acl) item),
         d.attributes,
         (SELECT string_agg('comment ' || quote_literal(description), ', ') FROM pg_description
          WHERE objoid = o.objid AND classoid = o.classid AND objsubid = 0),
         (SELECT string_agg('label ' || quote_literal(label), ', ' ORDER BY provider, label) FROM pg_seclabel
          WHERE objoid = o.objid AND classoid = o.classid)),
       d.expressions, d.sequence
FROM objects o
CROSS JOIN LATERAL pg_identify_object(o.classid, o.objid, 0) i
LEFT JOIN LATERAL (
  SELECT CASE WHEN relkind NOT IN ('i', 'I', 'c') THEN
           coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner)) END,
         concat_ws(', ',
           CASE relpersistence WHEN 'u' THEN 'unlogged' END,
           CASE WHEN relrowsecurity THEN 'row security' END,
           CASE WHEN relforcerowsecurity THEN 'forced row security' END,
           CASE WHEN relkind IN ('r', 'p') THEN 'replica identity ' || relreplident::text END,
           (SELECT 'options ' || array_agg(option ORDER BY option)::text
            FROM unnest(reloptions || (SELECT reloptions FROM pg_class WHERE oid = c.reltoastrelid)) option),
           (SELECT 'using ' || amname FROM pg_am WHERE oid = relam),
           (SELECT 'tablespace ' || spcname FROM pg_tablespace WHERE oid = reltablespace),
           'of ' || nullif(reloftype, 0)::regtype,
           (SELECT 'under ' || string_agg(inhparent::regclass::text, ' and ' ORDER BY inhseqno) FROM pg_inherits WHERE inhrelid = c.oid),
           (SELECT concat_ws(' ', CASE WHEN indisclustered THEN 'clustered' END, CASE WHEN indisreplident THEN 'replica identity' END)
            FROM pg_index WHERE relkind = 'i' AND indexrelid = c.oid),
           (SELECT ROW(seqtypid::regtype, seqstart, seqincrement, seqmin, seqmax, seqcache, seqcycle)::text
            FROM pg_sequence WHERE relkind = 'S' AND seqrelid = c.oid),
           (SELECT ROW(srvname, ARRAY(SELECT unnest(ftoptions) ORDER BY 1))::text
            FROM pg_foreign_table JOIN pg_foreign_server s ON s.oid = ftserver WHERE relkind = 'f' AND ftrelid = c.oid),
           -- A dump does not preserve the position of an inherited column, so such columns are left
           -- out.
           (SELECT 'columns ' || array_agg(attname ORDER BY attnum)::text FROM pg_attribute
            WHERE relkind NOT IN ('i', 'I', 'S') AND attrelid = c.oid AND attnum > 0 AND NOT attisdropped
              AND (attinhcount = 0 OR relispartition))),
         CASE WHEN relkind IN ('i', 'I') THEN pg_get_indexdef(c.oid)
              WHEN relkind = 'p' OR relispartition THEN concat_ws(' ', pg_get_partkeydef(c.oid), pg_get_expr(relpartbound, c.oid)) END,
         CASE relkind WHEN 'S' THEN c.oid::regclass::text END
  FROM pg_class c WHERE o.classid = 'pg_class'::regclass AND oid = o.objid
  UNION ALL
  SELECT NULL, CASE WHEN convalidated THEN 'valid' END, pg_get_constraintdef(oid), NULL
  FROM pg_constraint WHERE o.classid = 'pg_constraint'::regclass AND oid = o.objid
  UNION ALL
  SELECT NULL, NULL, pg_get_expr(adbin, adrelid), NULL
  FROM pg_attrdef WHERE o.classid = 'pg_attrdef'::regclass AND oid = o.objid
  UNION ALL
  SELECT NULL, 'enabled ' || tgenabled::text, pg_get_triggerdef(oid), NULL
  FROM pg_trigger WHERE o.classid = 'pg_trigger'::regclass AND oid = o.objid
  UNION ALL
  SELECT NULL, 'enabled ' || ev_enabled::text, pg_get_ruledef(oid), NULL
  FROM pg_rewrite WHERE o.classid = 'pg_rewrite'::regclass AND oid = o.objid
  UNION ALL
  SELECT NULL, ROW(polcmd, polpermissive, ARRAY(SELECT unnest(polroles)::regrole::text ORDER BY 1))::text,
         concat('USING ', pg_get_expr(polqual, polrelid), ' WITH CHECK ', pg_get_expr(polwithcheck, polrelid)), NULL
  FROM pg_policy WHERE o.classid = 'pg_policy'::regclass AND oid = o.objid
  UNION ALL
  SELECT NULL, 'target ' || stxstattarget, pg_get_statisticsobjdef(oid), NULL
  FROM pg_statistic_ext WHERE o.classid = 'pg_statistic_ext'::regclass AND oid = o.objid
  UNION ALL
  SELECT coalesce(proacl, acldefault('f', proowner)), NULL, CASE WHEN prokind <> 'a' THEN pg_get_functiondef(oid) END, NULL
  FROM pg_proc WHERE o.classid = 'pg_proc'::regclass AND oid = o.objid
  UNION ALL
  SELECT coalesce(typacl, acldefault('T', typowner)),
         ROW(typtype, typnotnull, format_type(nullif(typbasetype, 0), typtypmod),
             ARRAY(SELECT enumlabel FROM pg_enum WHERE typtype = 'e' AND enumtypid = t.oid ORDER BY enumsortorder))::text,
         pg_get_expr(typdefaultbin, 0), NULL
  FROM pg_type t WHERE o.classid = 'pg_type'::regclass AND oid = o.objid
  UNION ALL
  SELECT coalesce(nspacl, acldefault('n', nspowner)), NULL, NULL, NULL
  FROM pg_namespace WHERE o.classid = 'pg_namespace'::regclass AND oid = o.objid
  UNION ALL
  SELECT defaclacl, NULL, NULL, NULL FROM pg_default_acl WHERE o.classid = 'pg_default_acl'::regclass AND oid = o.objid
) d(acl, attributes, expressions, sequence) ON true
WHERE CASE WHEN o.classid = 'pg_type'::regclass
           THEN (SELECT typtype <> 'b' AND typrelid = 0 OR typelem = 0 AND typrelid = 0
                        OR (SELECT relkind = 'c' FROM pg_class WHERE oid = typrelid)
                 FROM pg_type WHERE oid = o.objid)
           ELSE true END

UNION ALL
-- The labels of an enum are here because the rows in the archive are written with them.
SELECT place, format('column %s.%I', attrelid::regclass, attname),
       concat_ws(', ', format_type(atttypid, atttypmod),
         (SELECT 'labels ' || array_agg(enumlabel ORDER BY enumsortorder)::text FROM pg_enum
          WHERE atttypid >= 16384 AND enumtypid = (SELECT coalesce(nullif(typelem, 0), nullif(typbasetype, 0), oid)
                                                   FROM pg_type WHERE oid = atttypid)),
         'collation ' || nullif(attcollation, 0)::regcollation,
         CASE WHEN attnotnull THEN 'not null' END,
         'identity ' || nullif(attidentity::text, ''), 'generated ' || nullif(attgenerated::text, ''),
         'storage ' || attstorage::text, 'target ' || attstattarget,
         -- Recent minor releases stamp each new column with pg_attver. Nobody can set that option.
         (SELECT 'options ' || array_agg(option ORDER BY option)::text FROM unnest(attoptions) option
          WHERE NOT starts_with(option, 'pg_attver=')),
         (SELECT 'options ' || array_agg(option ORDER BY option)::text FROM unnest(attfdwoptions) option),
         'compression ' || nullif(COMPRESSION::text, ''),
         (SELECT 'grants ' || array_agg(item::text ORDER BY item::text)::text FROM unnest(attacl) item),
         (SELECT 'comment ' || quote_literal(description) FROM pg_description
          WHERE objoid = attrelid AND classoid = 'pg_class'::regclass AND objsubid = attnum)),
       NULL, NULL
FROM objects o, LATERAL (SELECT * FROM pg_attribute WHERE attrelid = o.objid AND attnum > 0 AND NOT attisdropped OFFSET 0) a
WHERE CASE WHEN o.classid = 'pg_class'::regclass
           THEN (SELECT relkind NOT IN ('i', 'I', 'S') FROM pg_class WHERE oid = o.objid) END

UNION ALL
SELECT place, 'relation ' || c.oid::regclass, NULL, NULL, NULL
FROM subjects,
     LATERAL (SELECT classid, objid FROM pg_depend
              WHERE is_schema AND refclassid = 'pg_namespace'::regclass AND refobjid = namespace OFFSET 0) d,
     LATERAL (SELECT oid, relkind FROM pg_class WHERE d.classid = 'pg_class'::regclass AND oid = d.objid OFFSET 0) c
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
