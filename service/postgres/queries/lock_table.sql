-- Returns the size of the lock table, and the number of entries that are held by sessions other
-- than this database's batches. $1 is the first key of the advisory lock that a batch takes.
WITH held AS MATERIALIZED (
  SELECT pid, locktype = 'advisory' AND classid = $1::oid
              AND database = (SELECT oid FROM pg_database WHERE datname = current_database()) AS turn
  -- Fast-path and predicate locks are not in the main lock table.
  FROM pg_locks WHERE NOT fastpath AND mode <> 'SIReadLock'
)
SELECT current_setting('max_locks_per_transaction')::bigint * (
         current_setting('max_connections')::int
         + coalesce(current_setting('autovacuum_worker_slots', true),
                    current_setting('autovacuum_max_workers'))::int
         + current_setting('max_worker_processes')::int
         + current_setting('max_wal_senders')::int
         + current_setting('max_prepared_transactions')::int
         + 1),
       (SELECT count(*) FROM held
        WHERE pid IS NULL OR pid NOT IN (SELECT pid FROM held WHERE turn AND pid IS NOT NULL))
