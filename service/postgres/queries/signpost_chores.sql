-- Returns the signposts that have yet to be put up, and those whose tables have left quarantine.
SELECT moved_to, table_name, schema_name, outdated, failure
FROM tablegc.signposts s,
     LATERAL (SELECT (SELECT true FROM pg_class
                      WHERE relname = s.table_name AND relnamespace = to_regnamespace(quote_ident(s.moved_to))) IS NULL
              OFFSET 0) t(outdated)
WHERE outdated OR placed_at IS NULL
