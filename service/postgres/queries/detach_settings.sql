-- Lets DETACH CONCURRENTLY wait for $1 milliseconds. If tablegc is killed, nothing watches whom the
-- statement blocks, so the server is to notice that soon. Its commits are as durable as a batch's.
SELECT set_config('lock_timeout', $1, false), set_config('synchronous_commit', 'local', false),
       set_config('client_connection_check_interval', '50ms', false)
