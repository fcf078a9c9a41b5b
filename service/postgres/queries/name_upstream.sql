-- The name under which this standby streams, or null if our role may not see that. There is no row
-- while it is not streaming.
SELECT pg_postmaster_start_time(),
       CASE WHEN conninfo IS NOT NULL
            THEN coalesce(substring(conninfo FROM '(?:^| )application_name=([^ ]+(?: [^ =]+(?= |$))*)'),
                          nullif(current_setting('cluster_name'), ''), 'walreceiver') END
FROM pg_stat_wal_receiver
