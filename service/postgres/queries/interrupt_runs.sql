-- Marks dead runs as interrupted. Their counts are taken from the ledger, which also has the
-- batches that committed after the run was last saved.
UPDATE tablegc.runs r
SET state = 'interrupted',
    message = 'its process ended or lost the server; the next run collects what is left',
    (dropped, quarantined, freed_bytes, remaining) = (
      SELECT count(*) FILTER (WHERE event = 'dropped' AND kind = 'table'),
             count(*) FILTER (WHERE event = 'quarantined' AND kind = 'table'),
             coalesce(sum(bytes) FILTER (WHERE event = 'dropped'), 0),
             r.remaining + r.dropped + r.quarantined
               - count(*) FILTER (WHERE event IN ('dropped', 'quarantined') AND kind = 'table')
      FROM tablegc.ledger WHERE run_id = r.id),
    others = (
      SELECT coalesce(jsonb_agg(t), '[]')
      FROM (SELECT figure, kind, sum(count) AS count
            FROM (SELECT 'remaining', kind, count FROM jsonb_to_recordset(r.others) o(kind text, count bigint)
                  UNION ALL
                  SELECT figure, kind, count
                  FROM tablegc.ledger, LATERAL (VALUES (event, 1), ('remaining', -1)) v(figure, count)
                  WHERE run_id = r.id AND kind <> 'table' AND event IN ('dropped', 'quarantined')
                 ) parts(figure, kind, count)
            GROUP BY figure, kind) t)
WHERE state = 'running'
  AND (instance = $1 AND started_at NOT BETWEEN $2 AND $3 OR saved_at < now() - $4::interval)
