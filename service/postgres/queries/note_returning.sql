-- Records that the objects ($1, $2) in quarantine are restored as ($3, $4). Nothing is recorded
-- unless an archive exists that could refer to them.
INSERT INTO tablegc.returned
SELECT * FROM unnest($1::name[], $2::name[], $3::name[], $4::name[])
WHERE EXISTS (SELECT FROM tablegc.archives)
ON CONFLICT (moved_to, moved_as) DO UPDATE SET (schema_name, table_name) = (excluded.schema_name, excluded.table_name)
