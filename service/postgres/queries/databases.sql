-- Lists the databases. The last column says whether a glob may match the database. A connection
-- limit of -2 marks a database whose drop was interrupted.
SELECT datname, oid, datallowconn AND NOT datistemplate AND has_database_privilege(oid, 'CONNECT')
FROM pg_database WHERE datconnlimit <> -2
