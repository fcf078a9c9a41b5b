-- One row for each rule, or a single row for a configuration that has none.
SELECT c.name, c.file, date_part('epoch', c.used_at), c.managed_schemas, c.exclude,
       date_part('epoch', c.min_lease), coalesce(date_part('epoch', c.max_lease), 'infinity'),
       r.name, r.schemas, r.tables, r.owners, r.exclude, r.kinds, r.take_along, r.action,
       date_part('epoch', r.keep_for), r.archive_to,
       coalesce(date_part('epoch', r.keep_archives_for), 'infinity'), r.unless_in, r.allow_empty_registry
FROM tablegc.configurations c LEFT JOIN tablegc.configured_rules r ON r.configuration = c.name
ORDER BY c.name COLLATE "C", r.place
