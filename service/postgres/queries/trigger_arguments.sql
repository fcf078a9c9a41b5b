-- Returns the triggers that have arguments, each with its table. A general trigger function, such
-- as one that keeps a history, is often told by an argument which table to write to. The triggers
-- of tables in quarantine are left out, since they do not fire.
SELECT format('trigger %I on %s', tgname, tgrelid::regclass), tgrelid, n.nspname, c.relname,
       (SELECT string_agg(convert_from(decode(argument[1], 'hex'), current_setting('server_encoding')), ' ')
        FROM regexp_matches(encode(tgargs, 'hex'), '((?:[1-9a-f].|0[1-9a-f])*)00', 'g') argument)
FROM (SELECT tgname, tgrelid, tgargs FROM pg_trigger WHERE tgnargs > 0 AND tgparentid = 0 AND NOT tgisinternal OFFSET 0) t,
     LATERAL (SELECT relname, relnamespace FROM pg_class WHERE oid = tgrelid OFFSET 0) c,
     LATERAL (SELECT nspname FROM pg_namespace WHERE oid = relnamespace OFFSET 0) n
WHERE NOT starts_with(n.nspname, 'tablegc_quarantine_')
