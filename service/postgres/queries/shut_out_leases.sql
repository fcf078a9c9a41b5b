-- Whether we have got the lock that a lease in SQL shares, on each relation in $1 and each schema in
-- $2. The keys are those of tablegc.check_lease_request(), and follow $3.
SELECT coalesce(bool_and(pg_try_advisory_xact_lock(key, oid::int)), true)
FROM (SELECT $3::int + 1, unnest($1::oid[]) UNION ALL SELECT $3::int + 2, unnest($2::oid[])) t(key, oid)
