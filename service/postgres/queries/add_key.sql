-- The statement that adds the foreign key $2 to table $1, which $3 does with a check of every row; or
-- with $4, the one that makes that check. A partitioned table takes no key without it, and a key that
-- was not valid before stays so.
SELECT CASE WHEN $4 THEN format('ALTER TABLE %s VALIDATE CONSTRAINT %I', c.oid::regclass, $2::text)
            WHEN relkind = 'p' OR $3::text ~ ' NOT VALID$' THEN $3::text
            ELSE $3::text || ' NOT VALID' END
FROM pg_class c LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.conname = $2::text
WHERE c.oid = $1::regclass
  AND CASE WHEN $4 THEN NOT k.convalidated AND $3::text !~ ' NOT VALID$' ELSE k.oid IS NULL END
