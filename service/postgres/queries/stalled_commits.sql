-- Returns how long our oldest waiting commit has waited for a synchronous standby, and the names of
-- the synchronous standbys.
SELECT date_part('epoch', clock_timestamp() - min(query_start)), current_setting('synchronous_standby_names')
FROM pg_stat_get_activity(NULL)
WHERE current_setting('synchronous_standby_names') <> '' AND wait_event = 'SyncRep'
  AND pg_get_userbyid(usesysid) = session_user AND application_name = current_setting('application_name')
