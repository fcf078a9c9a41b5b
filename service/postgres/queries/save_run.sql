-- This is an upsert because a failover may have lost the run's row.
INSERT INTO tablegc.runs (id, state, message, actual, dropped, quarantined, set_aside, remaining,
                          freed_bytes, batches, caller, instance, started_at, predicted, planned, others)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
ON CONFLICT (id) DO UPDATE
SET saved_at = now(), state = $2, message = $3, actual = $4, dropped = $5, quarantined = $6,
    set_aside = $7, remaining = $8, freed_bytes = $9, batches = $10, others = $16
