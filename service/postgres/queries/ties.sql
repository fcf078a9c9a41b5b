-- Returns the ties that would not make DROP ... RESTRICT fail, for the tables $4 in the spans from
-- $1 to $2. The names of the quarantine schemas start with $3. Examining a partition is slow, so
-- other partitions that lie in the spans are skipped.
WITH RECURSIVE spans AS (SELECT * FROM unnest($1::oid[], $2::oid[]) s(low, high)),
t AS MATERIALIZED (
  SELECT c.* FROM spans, LATERAL (
    SELECT oid, relname, relnamespace, relkind, relispartition, relhassubclass, relhastriggers
    FROM pg_class WHERE oid BETWEEN low AND high AND relkind IN ('r', 'p', 'v', 'm', 'f') OFFSET 0) c
  WHERE (NOT relispartition OR oid IN (SELECT unnest($4::oid[]))) IS TRUE
),
waits(oid, kind, bound, other, locked) AS (
  -- Readers of an inheritance parent wait for its child's lock, though the parent is not locked.
  SELECT c.oid, 'parent', pg_get_expr(c.relpartbound, 0), other, c.relispartition
  FROM spans,
       LATERAL (SELECT inhrelid, inhparent FROM pg_inherits
                WHERE inhrelid BETWEEN low AND high
                  AND (inhrelid IN (SELECT unnest($4::oid[]))) IS TRUE OFFSET 0) i,
       LATERAL (SELECT * FROM pg_class WHERE oid = inhrelid AND relkind IN ('r', 'p', 'f') OFFSET 0) c,
       unnest(ARRAY[inhparent,
                    (SELECT partdefid FROM pg_partitioned_table WHERE partrelid = inhparent)]) other
  UNION
  -- A cascading foreign key writes to its table even in quarantine. If a publication sends those
  -- changes, they fail on the subscribers, which have no quarantine schema.
  SELECT t.oid, 'locks',
         CASE WHEN confdeltype IN ('c', 'n', 'd') OR confupdtype IN ('c', 'n', 'd') THEN (
           SELECT format('publication %I', min(pubname::text)) FROM pg_publication WHERE puballtables HAVING count(*) > 0) END,
         confrelid, true
  FROM t, LATERAL (SELECT confrelid, confdeltype, confupdtype FROM pg_constraint WHERE conrelid = t.oid OFFSET 0) k
  WHERE t.relhastriggers OR t.relkind = 'p'
),
lineage(oid, member) AS (
  SELECT oid, oid FROM t
  UNION ALL
  SELECT oid, pg_partition_ancestors(oid)::oid FROM t WHERE relispartition
),
-- A tree in quarantine is dropped leaves first. A view on an ancestor reads the leaves too, so it
-- must prevent their drop.
above(oid, ancestor) AS (
  SELECT oid, other FROM waits
  WHERE kind = 'parent'
    AND starts_with((SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = waits.oid), $3)
    AND other IN (SELECT inhparent FROM pg_inherits WHERE inhrelid = waits.oid OFFSET 0)
  UNION
  SELECT a.oid, inhparent
  FROM above a, LATERAL (SELECT inhparent FROM pg_inherits WHERE inhrelid = a.ancestor OFFSET 0) i
),
views_above AS MATERIALIZED (
  SELECT DISTINCT ancestor, ev_class, pg_describe_object('pg_class'::regclass, ev_class, 0) AS what
  FROM (SELECT DISTINCT ancestor FROM above) a,
       LATERAL (SELECT classid, objid FROM pg_depend
                WHERE refclassid = 'pg_class'::regclass AND refobjid = a.ancestor OFFSET 0) d,
       LATERAL (SELECT ev_class FROM pg_rewrite WHERE oid = d.objid AND ev_type = '1' OFFSET 0) r
  WHERE d.classid = 'pg_rewrite'::regclass
),
others(oid, kind, what) AS (
  -- pg_repack names its log table and its copy after the table that its trigger is on.
  SELECT t.oid, 'feeds_live', format('a trigger of pg_repack on %s needs it', tgrelid::regclass)
  FROM t, LATERAL (SELECT tgrelid FROM pg_trigger
                   WHERE tgrelid = (substring(t.relname FROM '^(?:log|table)_([0-9]{1,10})$')::bigint
                                    % 4294967296)::oid
                     AND tgname = 'repack_trigger' OFFSET 0) g
  WHERE t.relnamespace = to_regnamespace('repack')::oid
  UNION ALL
  SELECT l.oid, 'replicated',
         format('publication %I publishes it', (SELECT pubname FROM pg_publication WHERE oid = prpubid))
  FROM lineage l, LATERAL (SELECT prpubid FROM pg_publication_rel WHERE prrelid = l.member OFFSET 0) p
  WHERE EXISTS (SELECT FROM pg_publication_rel)
  UNION ALL
  SELECT l.oid, 'replicated', 'a subscription writes to it'
  FROM lineage l, LATERAL (SELECT FROM pg_subscription_rel WHERE srrelid = l.member OFFSET 0) s
  WHERE EXISTS (SELECT FROM pg_subscription_rel)
  UNION ALL
  SELECT t.oid, 'extension',
         format('it is in a schema of %s', pg_describe_object(d.refclassid, d.refobjid, 0))
  FROM (SELECT * FROM pg_depend WHERE classid = 'pg_namespace'::regclass OFFSET 0) d
  JOIN t ON t.relnamespace = d.objid
  WHERE d.deptype = 'e'
  UNION ALL
  SELECT t.oid, 'extension', 'extension pg_repack is working on it'
  FROM t, LATERAL (SELECT tgname FROM pg_trigger WHERE tgrelid = t.oid OFFSET 0) g
  WHERE t.relhastriggers AND g.tgname = 'repack_trigger'
)
SELECT w.oid, w.kind, w.bound, c.oid, c.nspname, c.relname, w.locked AND c.lockable
FROM waits w,
     LATERAL (SELECT oid, relname, (SELECT nspname FROM pg_namespace WHERE oid = relnamespace),
                     has_table_privilege(oid, 'UPDATE, DELETE, TRUNCATE') AND relkind <> 'f'
                       AND has_schema_privilege(relnamespace, 'USAGE') AS lockable
              FROM pg_class WHERE oid = w.other OFFSET 0) c
WHERE w.other <> w.oid
UNION ALL
SELECT t.oid, 'child',
       CASE t.relkind WHEN 'p' THEN 'partition ' ELSE 'child table ' END || inhrelid::regclass,
       inhrelid, NULL, NULL, false
FROM t, LATERAL (SELECT inhrelid FROM pg_inherits WHERE inhparent = t.oid OFFSET 0) i
WHERE t.relhassubclass
UNION ALL
-- A constraint trigger on another table that names this table in FROM would be dropped silently.
SELECT refobjid, 'dependent', pg_describe_object(d.classid, d.objid, 0), tgrelid, NULL, NULL, false
FROM spans,
     LATERAL (SELECT refobjid, classid, objid FROM pg_depend
              WHERE refclassid = 'pg_class'::regclass AND refobjid BETWEEN low AND high
                AND refobjsubid = 0 AND deptype = 'a' OFFSET 0) d,
     LATERAL (SELECT tgrelid FROM pg_trigger WHERE oid = d.objid AND NOT tgisinternal OFFSET 0) g
WHERE d.classid = 'pg_trigger'::regclass AND tgrelid <> refobjid
UNION ALL
SELECT oid, 'dependent', what, ev_class, NULL, NULL, false FROM above JOIN views_above USING (ancestor)
UNION ALL
SELECT oid, kind, what, NULL, NULL, NULL, false FROM others
