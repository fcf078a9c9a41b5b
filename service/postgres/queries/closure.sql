-- Walks pg_depend from each of the tables $1. A drop takes along, and locks, what depends on the
-- table automatically or internally, except that partitions count as tables of their own here. What
-- depends on any of that in the normal way, and is not taken along, makes RESTRICT refuse.
-- A row has either a table's footprint, or one such dependent.
WITH RECURSIVE reached(root, classid, objid, taken, has_children, pages) AS (
  SELECT oid, 'pg_class'::regclass::oid, oid, true, relhassubclass,
         CASE WHEN relfilenode <> 0 THEN relpages END
  FROM pg_class WHERE oid = ANY (ARRAY(SELECT unnest($1::oid[])))
  UNION
  SELECT r.root, d.classid, d.objid, d.deptype <> 'n', false, NULL
  FROM reached r,
       LATERAL (SELECT classid, objid, deptype FROM pg_depend
                WHERE refclassid = r.classid AND refobjid = r.objid OFFSET 0) d
  WHERE r.taken AND r.classid <> 'pg_attrdef'::regclass
    AND d.deptype IN ('a', 'i', 'n') AND (d.classid, d.objid) <> (r.classid, r.objid)
    AND NOT (r.has_children AND d.classid = r.classid
             AND r.root IN (SELECT inhparent FROM pg_inherits WHERE inhrelid = d.objid OFFSET 0))
),
-- Unlike a join, EXCEPT has no plan that a wrong estimate makes quadratic.
dependents AS (
  SELECT root, classid, objid FROM reached WHERE NOT taken
  EXCEPT
  SELECT root, classid, objid FROM reached WHERE taken
),
located AS (
  SELECT d.*, c.oid AS relation, c.relkind
  FROM dependents d
  LEFT JOIN LATERAL (
    SELECT oid, relkind FROM pg_class WHERE oid = CASE d.classid
      WHEN 'pg_class'::regclass THEN d.objid
      WHEN 'pg_constraint'::regclass THEN (SELECT conrelid FROM pg_constraint WHERE oid = d.objid)
      WHEN 'pg_attrdef'::regclass THEN (SELECT adrelid FROM pg_attrdef WHERE oid = d.objid)
      WHEN 'pg_rewrite'::regclass THEN (SELECT ev_class FROM pg_rewrite WHERE oid = d.objid)
      WHEN 'pg_policy'::regclass THEN (SELECT polrelid FROM pg_policy WHERE oid = d.objid)
      WHEN 'pg_trigger'::regclass THEN (SELECT tgrelid FROM pg_trigger WHERE oid = d.objid) END
    OFFSET 0) c ON true
),
named AS (
  SELECT root, CASE WHEN relkind IN ('r', 'p') THEN relation END AS other,
         CASE WHEN relkind IN ('v', 'm') THEN 'pg_class'::regclass::oid ELSE classid END AS classid,
         CASE WHEN relkind IN ('v', 'm') THEN relation ELSE objid END AS objid
  FROM located
)
SELECT root, NULL AS dependent, NULL::oid AS other, count(*), count(pages), sum(pages)
FROM (SELECT root, CASE WHEN classid = 'pg_class'::regclass AND objid <> root
                        THEN (SELECT relpages FROM pg_class WHERE oid = objid AND relfilenode <> 0)
                        ELSE pages END AS pages
      FROM reached WHERE taken OFFSET 0) taken
GROUP BY root
UNION ALL
SELECT root,
       concat(coalesce(pg_describe_object(n.classid, n.objid, 0), 'an object'),
              (SELECT ' of ' || pg_describe_object(refclassid, refobjid, 0) FROM pg_depend
               WHERE classid = n.classid AND objid = n.objid AND deptype = 'e')),
       other, NULL, NULL, NULL
FROM named n
