-- Returns the relations in the schemas $1, except for signposts. IS TRUE makes the server pass over
-- pg_class only once, however many schemas there are.
SELECT oid FROM pg_class
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND (relnamespace IN (SELECT unnest($1::oid[]))) IS TRUE
  AND (relkind <> 'v' OR (SELECT true FROM pg_trigger WHERE tgrelid = pg_class.oid AND tgname = 'tablegc_signpost') IS NULL)
