-- The rules of configuration $1. Each list arrives as the text of an array.
INSERT INTO tablegc.configured_rules (configuration, place, name, schemas, tables, owners, exclude, kinds,
                                      take_along, action, keep_for, archive_to, keep_archives_for, unless_in,
                                      allow_empty_registry)
SELECT $1, place, name, schemas::text[], tables::text[], owners::text[], exclude::text[], kinds::text[],
       take_along::text[], action, keep_for, archive_to, keep_archives_for, unless_in, allow_empty_registry
FROM unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[],
            $10::interval[], $11::text[], $12::interval[], $13::text[], $14::boolean[])
     WITH ORDINALITY r(name, schemas, tables, owners, exclude, kinds, take_along, action, keep_for,
                       archive_to, keep_archives_for, unless_in, allow_empty_registry, place)
