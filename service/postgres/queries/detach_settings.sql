-- Lets DETACH CONCURRENTLY wait for $1 milliseconds. If tablegc is killed, nothing ends the
-- statement when it blocks another session, so the server checks often whether its client is gone.
-- The statement's commits are as durable as a batch's.
SELECT set_config('lock_timeout', $1, false), set_config('synchronous_commit', 'local', false),
       set_config('client_connection_check_interval', '50ms', false)
