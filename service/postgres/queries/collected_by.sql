-- Returns the objects among $2 for which run $1 has a ledger row with the event $3. The ledger
-- stores the server's own OIDs, which objects of different kinds can share, so the kind is compared
-- too.
SELECT id FROM unnest($2::bigint[]) id
WHERE ((id & 4294967295)::oid, CASE id >> 32 WHEN 0 THEN 'relation' WHEN 2615 THEN 'schema' ELSE 'other' END)
      IN (SELECT relid, CASE WHEN kind IN ('schema', 'other') THEN kind ELSE 'relation' END
          FROM tablegc.ledger WHERE run_id = $1 AND event = $3) IS TRUE
