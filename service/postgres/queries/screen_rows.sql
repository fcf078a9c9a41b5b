-- The body of a DO block that runs the queries $2 from written_while_idle.sql on the tables $1. It
-- leaves the tables that it has not cleared in the setting tablegc.uncleared. It reads no table of
-- over 1 MB, because it cannot give way to another session during a read.
DECLARE
  relid oid;
  query text;
  cleared boolean;
  uncleared oid[] := '{}';
BEGIN
  FOR relid, query IN SELECT * FROM unnest($1::oid[], $2::text[]) LOOP
    cleared := false;
    BEGIN
      IF pg_relation_size(relid) <= 1024 * 1024 THEN
        EXECUTE 'SELECT NOT EXISTS (SELECT FROM (' || query || ') t(is_new) WHERE is_new)' INTO cleared;
      END IF;
      -- An error rolls this block back, which releases the table's locks. Variables keep their values.
      RAISE transaction_rollback;
    EXCEPTION WHEN OTHERS THEN
      IF NOT cleared THEN uncleared := uncleared || relid; END IF;
    END;
  END LOOP;
  PERFORM set_config('tablegc.uncleared', uncleared::text, true);
END
