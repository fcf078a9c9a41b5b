-- Returns the recorded statements of this database that use a table's rows. DDL and COPY are left
-- out, because every table has been created and dumped. So is an INSERT that ran only once, which
-- is how a copy is filled. The caller fills in the view's name.
SELECT DISTINCT query FROM STATEMENTS
WHERE dbid = (SELECT oid FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database())
  AND query ~* ('^(\s|\(|--[^\n]*\n|/\*.*\*/)*(select|with|table|update|delete|merge'
                || CASE WHEN calls > 1 THEN '|insert' ELSE '' END || ')\M')
  AND query !~ '\mpg_[a-z_]+\M'
