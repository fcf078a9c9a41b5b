-- Takes a batch's place, or both places if $3 is true. The places are the advisory locks ($1, $2)
-- and ($1, $2 + 1). The transaction then gets its id, before it makes its checks, so that any
-- transaction that starts to write later has a greater id.
SELECT pg_current_xact_id()
WHERE CASE WHEN $3::boolean THEN pg_advisory_xact_lock($1::int, $2::int)::text
                                 || pg_advisory_xact_lock($1::int, $2::int + 1)::text = ''
           WHEN pg_try_advisory_xact_lock($1::int, $2::int) THEN true
           WHEN pg_try_advisory_xact_lock($1::int, $2::int + 1) THEN true
           ELSE pg_advisory_xact_lock($1::int, $2::int)::text = '' END
