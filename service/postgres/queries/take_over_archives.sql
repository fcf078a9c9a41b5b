-- Passes the archives that server $1 owned to this server, and returns this server's name.
WITH passed AS (
  UPDATE tablegc.archives SET owner_server = tablegc.this_server()
  WHERE $1::text NOT IN ('', tablegc.this_server())
    AND owner_server = $1::text AND owner_database = (SELECT tablegc.this_database())
)
SELECT tablegc.this_server()
