-- With whether a glob may match it. A connection limit of -2 marks one whose drop was interrupted.
SELECT datname, oid, datallowconn AND NOT datistemplate AND has_database_privilege(oid, 'CONNECT')
FROM pg_database WHERE datconnlimit <> -2
