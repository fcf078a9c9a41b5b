-- Runs the statement in the setting tablegc.statement. Only EXECUTE allows a statement to use
-- either parameter, both or none. Deferred triggers would otherwise run in the commit, which nothing
-- bounds. The error says what has failed, since other statements share the round trip.
DO $$ DECLARE detail pg_catalog.text; BEGIN
  EXECUTE pg_catalog.current_setting('tablegc.statement')
  USING pg_catalog.current_setting('tablegc.names')::pg_catalog.text[],
        pg_catalog.current_setting('tablegc.schemas')::pg_catalog.text[];
  SET CONSTRAINTS ALL IMMEDIATE;
EXCEPTION WHEN OTHERS OR query_canceled THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
  RAISE USING ERRCODE = SQLSTATE,
    MESSAGE = pg_catalog.rtrim(pg_catalog.concat(pg_catalog.current_setting('tablegc.if_it_fails'), SQLERRM, ' ', detail));
END $$
