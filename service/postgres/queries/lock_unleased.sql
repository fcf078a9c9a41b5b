-- A table without a lease has no row to lock, so two callers that both take its first lease wait
-- for each other on an advisory lock. All tables share 64 such locks, whose numbers lie below the
-- numbers for migrations and batches.
SELECT pg_advisory_xact_lock($2, slot)
FROM (SELECT DISTINCT (-2 - t::bigint % 64)::int AS slot
      FROM unnest($1::oid[]) t
      WHERE (SELECT true FROM tablegc.marks WHERE relid = t AND kind = 'lease' LIMIT 1) IS NULL
      ORDER BY 1) slots
