SELECT min(pid) FROM pg_stat_get_activity(NULL)
WHERE application_name IN ('pg_dump', 'pg_restore')
  AND datid = (SELECT oid FROM pg_database WHERE datname = current_database())
