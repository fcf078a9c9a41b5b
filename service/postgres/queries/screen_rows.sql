-- The body of a DO block that runs the queries $2 from written_while_idle.sql on the tables $1. It
-- stores in the setting tablegc.uncleared the tables that have a new row, could not be read, or take
-- over 1 MB. It does not read those larger tables, because it cannot give way to another session
-- during a read.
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
      -- This error is raised on purpose: the rollback releases the table's locks, and `cleared`
      -- keeps its value.
      RAISE transaction_rollback;
    EXCEPTION WHEN OTHERS THEN
      IF NOT cleared THEN uncleared := uncleared || relid; END IF;
    END;
  END LOOP;
  PERFORM set_config('tablegc.uncleared', uncleared::text, true);
END
