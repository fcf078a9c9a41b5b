-- Tries to take an exclusive advisory lock for each relation in $1 and each schema in $2, and
-- returns whether it got them all. A lease in SQL takes the same lock in shared mode, in
-- tablegc.check_lease_request(). The first keys are the two numbers after $3.
SELECT coalesce(bool_and(pg_try_advisory_xact_lock(key, oid::int)), true)
FROM (SELECT $3::int + 1, unnest($1::oid[]) UNION ALL SELECT $3::int + 2, unnest($2::oid[])) t(key, oid)
