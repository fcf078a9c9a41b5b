-- Runs the statement that the settings hold. Only EXECUTE lets it use either parameter, both or none.
DO $$ BEGIN
  EXECUTE pg_catalog.current_setting('tablegc.statement')
  USING pg_catalog.current_setting('tablegc.names')::pg_catalog.text[],
        pg_catalog.current_setting('tablegc.schemas')::pg_catalog.text[];
END $$
