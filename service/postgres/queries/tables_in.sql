-- The relations of the schemas $1. IS TRUE makes it one pass over pg_class, however many they are.
SELECT oid FROM pg_class
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND (relnamespace IN (SELECT unnest($1::oid[]))) IS TRUE
