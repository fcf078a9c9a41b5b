-- Records that the notices ($1, $2, $3) have been delivered or, unless $4 is empty, why they have not.
UPDATE tablegc.notices n
SET reserved_until = NULL, failure = nullif($4::text, ''), told_at = CASE $4::text WHEN '' THEN clock_timestamp() END
FROM unnest($1::bigint[], $2::text[], $3::text[]) t(id, news, details)
WHERE (n.id, n.news, n.details) = (t.id, t.news, t.details)
