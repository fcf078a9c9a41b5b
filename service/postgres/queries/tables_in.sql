-- Returns the relations in the schemas $1. IS TRUE makes the server pass over pg_class only once,
-- however many schemas there are.
SELECT oid FROM pg_class
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND (relnamespace IN (SELECT unnest($1::oid[]))) IS TRUE
