-- Each object $4 of the catalog $3, or its column $5, depends on the object $2 of the catalog $1.
-- For each dependency, this returns its place in the list, a description of the dependent object,
-- the object that the dependent object is a part of, and whether that part can be dropped
-- separately.
WITH RECURSIVE d AS (
  SELECT * FROM unnest($1::oid[], $2::oid[], $3::oid[], $4::oid[], $5::int[]) WITH ORDINALITY
                d(needed_catalog, needed, classid, objid, objsubid, place)
),
up(place, steps, catalog, oid) AS (
  -- A cast counts as a part of its source or target type, unless both are built in. A type in the
  -- same schema as the object that the cast depends on is preferred, and then the source type.
  SELECT place, 0, CASE WHEN k.type IS NULL THEN classid ELSE 'pg_type'::regclass::oid END, coalesce(k.type, objid)
  FROM d LEFT JOIN LATERAL (
    SELECT type FROM pg_cast, unnest(ARRAY[castsource, casttarget]) type
    WHERE d.classid = 'pg_cast'::regclass AND pg_cast.oid = d.objid AND type >= 16384
    ORDER BY (pg_identify_object('pg_type'::regclass, type, 0)).schema
             IS DISTINCT FROM (pg_identify_object(needed_catalog, needed, 0)).schema,
             type <> castsource
    LIMIT 1) k ON true
  UNION ALL
  SELECT place, steps + 1, whole.refclassid, whole.refobjid
  FROM up, LATERAL (
    SELECT refclassid, refobjid
    FROM (SELECT * FROM pg_depend WHERE classid = up.catalog AND objid = up.oid AND objsubid = 0 OFFSET 0) p
    WHERE deptype IN ('a', 'i') AND CASE
      WHEN up.catalog = 'pg_class'::regclass
        THEN (SELECT relkind IN ('i', 'I', 'c') FROM pg_class WHERE oid = up.oid)
      WHEN up.catalog = 'pg_trigger'::regclass
        THEN refobjid = (SELECT tgrelid FROM pg_trigger WHERE oid = up.oid) AND refclassid = 'pg_class'::regclass
      WHEN up.catalog IN ('pg_amop'::regclass, 'pg_amproc'::regclass)
        THEN refclassid IN ('pg_opclass'::regclass, 'pg_opfamily'::regclass)
      ELSE refclassid IN ('pg_class'::regclass, 'pg_type'::regclass, 'pg_opfamily'::regclass) END
    LIMIT 1) whole
  WHERE steps < 6
),
wholes AS (
  SELECT DISTINCT ON (place) place, catalog, oid,
         (SELECT relkind FROM pg_class WHERE up.catalog = tableoid AND oid = up.oid) AS relkind
  FROM up ORDER BY place, steps DESC
)
SELECT place,
       concat(coalesce(CASE WHEN relkind IN ('v', 'm') AND classid = 'pg_rewrite'::regclass
                            THEN pg_describe_object(w.catalog, w.oid, 0)
                            ELSE pg_describe_object(classid, objid, objsubid) END, 'an object'),
              (SELECT ' of ' || pg_describe_object(refclassid, refobjid, 0) FROM pg_depend
               WHERE classid = w.catalog AND objid = w.oid AND deptype = 'e')),
       CASE WHEN relkind <> 'S' THEN 0 ELSE w.catalog::bigint << 32 END + w.oid::bigint,
       CASE classid::regclass::text
         WHEN 'pg_attrdef' THEN (SELECT attgenerated = '' FROM pg_attrdef f, pg_attribute
                                 WHERE f.oid = objid AND attrelid = adrelid AND attnum = adnum)
         WHEN 'pg_class' THEN (SELECT c.relkind IN ('i', 'I') FROM pg_class c WHERE c.oid = objid)
         WHEN 'pg_type' THEN needed_catalog = 'pg_proc'::regclass
                             AND (SELECT typdefaultbin IS NOT NULL FROM pg_type t WHERE t.oid = objid)
         WHEN 'pg_rewrite' THEN relkind <> 'm'
         ELSE classid::regclass::text IN ('pg_constraint', 'pg_trigger', 'pg_policy', 'pg_statistic_ext', 'pg_cast')
       END
FROM d JOIN wholes w USING (place)
ORDER BY place
