-- Commits, and returns when the string of statements arrived, when the commit began, and when it
-- ended. Only a setting of the session outlasts the commit. It is cleared in the same string, so no
-- other client of a pooler sees its value.
SELECT pg_catalog.set_config('tablegc.commit_began',
         pg_catalog.date_part('epoch', pg_catalog.clock_timestamp())::pg_catalog.text, false);
COMMIT;
SELECT pg_catalog.date_part('epoch', pg_catalog.statement_timestamp()),
       pg_catalog.current_setting('tablegc.commit_began'),
       pg_catalog.date_part('epoch', pg_catalog.clock_timestamp()),
       pg_catalog.set_config('tablegc.commit_began', '', false)
