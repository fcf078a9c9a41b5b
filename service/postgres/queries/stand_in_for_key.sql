-- The foreign key $2 of table $1 refers to another table. This returns the name of that table, the
-- body of a CREATE TABLE for an empty table that the key could refer to instead, and whether our
-- role may create the real key.
SELECT confrelid::regclass,
       format('(%s, UNIQUE (%s))', string_agg(format('%I %s%s', attname, format_type(atttypid, atttypmod),
                                                 ' COLLATE ' || nullif(attcollation, 0)::regcollation), ', ' ORDER BY place),
              string_agg(quote_ident(attname), ', ' ORDER BY place)),
       bool_and(has_column_privilege(confrelid, attnum, 'REFERENCES')
                AND has_schema_privilege((SELECT relnamespace FROM pg_class WHERE oid = confrelid), 'USAGE'))
FROM pg_constraint, unnest(confkey) WITH ORDINALITY k(number, place), pg_attribute
WHERE conrelid = to_regclass($1) AND conname = $2 AND attrelid = confrelid AND attnum = number
GROUP BY confrelid
