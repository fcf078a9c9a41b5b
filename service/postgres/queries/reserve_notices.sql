-- Reserves the delivery of the notices ($1, $2, $3) for the time $7, and returns the ids of those that
-- it has reserved. It skips a notice that someone else has reserved, or has delivered after $6.
INSERT INTO tablegc.notices AS n (id, news, details, rule, promised, tried_at, reserved_until)
SELECT *, clock_timestamp(), clock_timestamp() + $7::interval
FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::interval[])
ON CONFLICT (id, news, details) DO UPDATE
SET promised = excluded.promised, tried_at = excluded.tried_at, reserved_until = excluded.reserved_until, told_at = NULL
WHERE (n.reserved_until > excluded.tried_at OR n.told_at > $6::timestamptz) IS NOT TRUE
RETURNING id
