-- The body of a DO block that runs the registry's query $2 with the parameter $3, and fails with the
-- message $5 unless it returns the rows $4. The query runs read-only and with the settings $1. The
-- first RAISE rolls those settings back, and releases the query's locks.
DECLARE
  answer text[];
BEGIN
  BEGIN
    SET LOCAL transaction_read_only = on;
    EXECUTE $1;
    EXECUTE pg_catalog.concat('SELECT ARRAY(SELECT pg_catalog.concat(s, ''.'', n) FROM (', $2, ') given(s, n))')
    INTO answer USING $3;
    RAISE SQLSTATE 'TG000';
  EXCEPTION WHEN SQLSTATE 'TG000' THEN
  END;
  IF NOT (answer @> $4::text[] AND answer <@ $4::text[]) THEN
    RAISE transaction_rollback USING MESSAGE = $5;
  END IF;
END
