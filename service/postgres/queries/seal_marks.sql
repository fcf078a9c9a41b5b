-- Returns a digest of the marks of the relations $1 and of the schemas $2, with the heartbeats that
-- renew their leases. The hold of any schema counts too, since it covers the tables in quarantine
-- that came from there. If $3 is true, every hold counts.
SELECT md5(concat(
  ARRAY(SELECT ROW(m.relid::oid, m.kind, m.bound_relid, m.version,
                   (SELECT h.xmin FROM tablegc.heartbeats h WHERE h.owner = m.owner AND NOT m.released))::text
        FROM (SELECT xmin AS version, * FROM tablegc.marks WHERE relid = ANY (ARRAY(SELECT unnest($1::oid[])))
              UNION ALL
              SELECT xmin, * FROM tablegc.marks
              WHERE relid = 0 AND kind IN ('lease', 'quarantine') AND bound_relid = ANY ($2::oid[])
              UNION ALL
              SELECT xmin, * FROM tablegc.marks WHERE kind = 'hold' AND ($3::boolean OR relid = 0)) m
        ORDER BY m.relid::oid, m.kind, m.bound_relid),
  (SELECT ROW(configurations_changed, away_since, away_until) FROM tablegc.control)))
