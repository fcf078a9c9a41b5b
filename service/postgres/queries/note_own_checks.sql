-- Records the CHECK constraints of table $1 in its mark, for rename_added_check.sql.
UPDATE tablegc.marks
SET own_checks = ARRAY(SELECT conname::text FROM pg_constraint WHERE conrelid = $1::oid AND contype = 'c')
WHERE relid = $1::oid AND kind = 'quarantine'
