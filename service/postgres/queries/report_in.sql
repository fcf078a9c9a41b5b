-- Records that a service is alive. If two instances report an absence, the absence that ended later
-- is kept. A failover or a restore may have lost the latest runs, whose ids users still know, so a
-- thousand run ids are skipped whenever the server has started anew.
WITH earlier AS (SELECT server_started FROM tablegc.control FOR UPDATE)
UPDATE tablegc.control
SET alive_at = clock_timestamp(),
    away_since = CASE WHEN $2 > away_until THEN $1 ELSE away_since END,
    away_until = greatest(away_until, $2),
    server_started = pg_postmaster_start_time()
FROM earlier
RETURNING CASE WHEN earlier.server_started <> pg_postmaster_start_time()
               THEN setval('tablegc.runs_id_seq', nextval('tablegc.runs_id_seq') + 999) END
