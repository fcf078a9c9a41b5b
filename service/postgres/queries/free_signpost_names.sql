-- Returns the statements that drop the signposts which have the names ($1, $2). The counters stay
-- until take_down_signposts.sql drops them.
SELECT format('DROP VIEW %s RESTRICT', v.oid::regclass)
FROM unnest($1::name[], $2::name[]) t(schema_name, table_name),
     LATERAL (SELECT oid FROM pg_class
              WHERE relname = t.table_name AND relnamespace = to_regnamespace(quote_ident(t.schema_name))
                AND relkind = 'v' OFFSET 0) v
WHERE EXISTS (SELECT FROM tablegc.signposts s
              WHERE (s.schema_name, s.table_name) = (t.schema_name, t.table_name) AND tablegc.signpost_of(s.counter) = v.oid)
