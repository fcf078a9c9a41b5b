INSERT INTO tablegc.runs (request_id, caller, instance, started_at, predicted, planned, remaining, others)
VALUES (nullif($1, ''), $2, $3, $4, $5, $6, $7, $8)
RETURNING id
