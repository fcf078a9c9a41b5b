SELECT date_part('epoch', clock_timestamp()), date_part('epoch', pg_postmaster_start_time()),
       date_part('epoch', alive_at), date_part('epoch', away_since), date_part('epoch', away_until),
       paused, pause_note, managed_schemas <> '{}',
       -- Version 1 has no such column, and only a service stored its globs.
       coalesce(to_jsonb(c) -> 'server_started' <> 'null', managed_schemas <> '{}')
FROM tablegc.control c
