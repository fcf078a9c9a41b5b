-- If $2 is true, returns the statement that detaches partition $1 concurrently. If such a statement
-- has stopped half way, returns the statement that completes it, whatever $2 is.
SELECT format('ALTER TABLE %s DETACH PARTITION %s %s', inhparent::regclass, inhrelid::regclass,
              CASE WHEN inhdetachpending THEN 'FINALIZE' ELSE 'CONCURRENTLY' END)
FROM pg_inherits WHERE inhrelid = $1::oid AND (inhdetachpending OR $2::boolean)
