SELECT relid, row_type, schema_name, table_name, date_part('epoch', first_seen),
       date_part('epoch', idle_since), usage_count, usage_epoch, usage_dumps, renamed, used
FROM tablegc.sightings WHERE relid = ANY (ARRAY(SELECT unnest($1::oid[])))
