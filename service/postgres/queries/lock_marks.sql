-- Locks the marks of the relations $1 and of the schemas $2.
SELECT FROM tablegc.marks
WHERE relid = ANY ($1::oid[] || 0::oid) AND (relid <> 0 OR bound_relid = ANY ($2::oid[]))
ORDER BY relid, kind, bound_relid
FOR UPDATE
