-- For the materialized view $1, returns its query and the first reason why a later refresh could
-- produce other rows. The reason is a relation outside the unit $2, a function that is not
-- immutable, or a dependence on the time or the user.
WITH RECURSIVE uses(classid, objid) AS (
  SELECT 'pg_class'::regclass::oid, $1::oid
  UNION
  SELECT d.refclassid, d.refobjid
  FROM uses u, pg_rewrite r, LATERAL (SELECT refclassid, refobjid FROM pg_depend
                                      WHERE classid = 'pg_rewrite'::regclass AND objid = r.oid OFFSET 0) d
  WHERE u.classid = 'pg_class'::regclass AND r.ev_class = u.objid AND r.rulename = '_RETURN'
)
SELECT rtrim(pg_get_viewdef($1::oid), ';'), min(CASE classid
  WHEN 'pg_proc'::regclass THEN (SELECT 'calls ' || oid::regprocedure || ', which is not immutable'
                                 FROM pg_proc WHERE oid = objid AND provolatile <> 'i')
  WHEN 'pg_class'::regclass THEN (
    SELECT CASE WHEN relkind = 'c' THEN NULL
                WHEN relkind = 'f' OR oid <> ALL ($2::oid[]) THEN 'reads ' || oid::regclass || ', whose rows are not archived with it'
                WHEN pg_get_viewdef(oid) ~ '\m((now|random\w*|age|\w+_timestamp|timeofday|gen_random_uuid|uuidv\d|current_setting)\(|(CURRENT_[A-Z]+|LOCALTIME(STAMP)?|SESSION_USER)\M)|\m(FROM|JOIN) \(*pg_'
                  THEN 'depends on when or by whom it is refreshed' END
    FROM pg_class WHERE oid = objid) END)
FROM uses
