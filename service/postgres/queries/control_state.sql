SELECT date_part('epoch', clock_timestamp()), date_part('epoch', pg_postmaster_start_time()),
       date_part('epoch', alive_at), date_part('epoch', away_since), date_part('epoch', away_until),
       paused, pause_note, EXISTS (SELECT FROM tablegc.configurations), server_started IS NOT NULL,
       configurations_changed
FROM tablegc.control
