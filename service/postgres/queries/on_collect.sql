-- Runs the statement in the setting tablegc.statement. Only EXECUTE allows a statement to use
-- either parameter, both or none.
DO $$ BEGIN
  EXECUTE pg_catalog.current_setting('tablegc.statement')
  USING pg_catalog.current_setting('tablegc.names')::pg_catalog.text[],
        pg_catalog.current_setting('tablegc.schemas')::pg_catalog.text[];
END $$
