WITH leases AS (
  SELECT count(*) AS tables, clock_timestamp() + coalesce($2::interval, max(ttl)) AS ends_at
  FROM tablegc.present_marks
  WHERE kind = 'lease' AND owner = $1 AND NOT released
)
INSERT INTO tablegc.heartbeats AS h SELECT $1, ends_at FROM leases WHERE tables > 0
ON CONFLICT (owner) DO UPDATE SET ends_at = greatest(h.ends_at, excluded.ends_at)
RETURNING (SELECT tables FROM leases), date_part('epoch', ends_at)
