-- Records that the objects ($1, $2) in quarantine return as ($3, $4), if any archive could refer to
-- them. A schema of plain tables, whose number begins with a zero, counts as its original.
INSERT INTO tablegc.returned
SELECT regexp_replace(moved_to, '^tablegc_quarantine_0', 'tablegc_quarantine_'), moved_as, schema_name, table_name
FROM unnest($1::name[], $2::name[], $3::name[], $4::name[]) n(moved_to, moved_as, schema_name, table_name)
WHERE EXISTS (SELECT FROM tablegc.archives)
ON CONFLICT (moved_to, moved_as) DO UPDATE SET (schema_name, table_name) = (excluded.schema_name, excluded.table_name)
