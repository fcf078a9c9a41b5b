SELECT id, request_id, caller, instance, state, message, cancel_requested,
       date_part('epoch', started_at), date_part('epoch', predicted), date_part('epoch', actual),
       planned, dropped, quarantined, set_aside, remaining, freed_bytes, batches,
       ARRAY(SELECT unnest(ARRAY[figure, kind, count]) FROM jsonb_to_recordset(others) o(figure text, kind text, count text))
FROM tablegc.runs
WHERE ($1::bigint = 0 OR id = $1::bigint)
  AND ($2::text = '' OR request_id = $2::text)
  AND ($3::bigint = 0 OR id < $3::bigint)
ORDER BY id DESC
LIMIT $4
