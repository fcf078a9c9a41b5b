-- The body of a DO block that takes the advisory lock ($1, $2). Each time that lock_timeout strikes,
-- it gives up if it has waited for $3, or if another session is waiting for a table that this
-- transaction has locked.
BEGIN
  LOOP
    BEGIN
      PERFORM pg_advisory_xact_lock($1::int, $2::int);
      RETURN;
    EXCEPTION WHEN lock_not_available THEN
      IF clock_timestamp() - statement_timestamp() >= $3::interval OR EXISTS (
           SELECT FROM pg_locks
           WHERE CASE WHEN NOT granted AND locktype <> 'advisory'
                      THEN pg_backend_pid() = ANY (pg_blocking_pids(pid)) END) THEN
        RAISE lock_not_available USING MESSAGE = 'another batch has the turn';
      END IF;
    END;
  END LOOP;
END
