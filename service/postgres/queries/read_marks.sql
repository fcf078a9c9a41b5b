SELECT m.relid::oid, m.row_type::oid, m.kind, m.schema_name,
       CASE WHEN m.in_doubt AND m.kind = 'lease' THEN '' ELSE m.table_name END,
       date_part('epoch', CASE WHEN m.kind = 'lease' AND NOT m.released
                               THEN greatest(m.at, (SELECT ends_at FROM tablegc.heartbeats
                                                    WHERE owner = m.holder))
                               ELSE m.at END),
       m.holder, m.note, date_part('epoch', m.ttl), m.action, date_part('epoch', m.keep_for),
       m.released, m.run_id, m.parent::oid, m.parent_schema, m.parent_name, m.parent_bound
FROM tablegc.valid_marks m
WHERE m.relid = ANY (ARRAY(SELECT unnest($1::oid[])))
ORDER BY m.relid, m.row_type
