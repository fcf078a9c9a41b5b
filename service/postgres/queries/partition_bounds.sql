-- Returns the kind of bound that each of the partitions $1 has under its parent in $2, and what the
-- bound says about the first column of the key. A value that cannot be read counts as the far
-- future. pg_get_expr() is called without a relation, because it would lock the relation.
--
-- `zones` lists the time zones that sessions may start in. A setting for our own role may hide the
-- server's zone, but log_timezone is usually the same zone.
WITH zones(name) AS MATERIALIZED (
  SELECT reset_val FROM pg_settings WHERE name IN ('TimeZone', 'log_timezone')
  UNION
  SELECT CASE WHEN zone ~ '^[-+]?[0-9.]+$' THEN 'UTC' || -floor(zone::numeric) ELSE zone END
  FROM pg_db_role_setting, unnest(setconfig) setting,
       substring(setting FROM '(?i)^timezone=([-+<>a-z0-9_/:.]+)$') zone
  WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
)
SELECT t.oid,
       CASE WHEN p.partdefid = t.oid OR p.partstrat = 'h' THEN 'catch_all'
            WHEN p.partstrat <> 'r' OR NOT p.is_time THEN 'partition'
            WHEN p.type = 'timestamptz'::regtype THEN 'time_range'
            ELSE 'local_time_range' END,
       p.partdefid <> t.oid AND (p.partstrat = 'r' OR b.high IS NOT NULL),
       date_part('epoch', times.low), date_part('epoch', times.high),
       CASE WHEN p.type <> 'timestamptz'::regtype AND isfinite(times.high)
            THEN date_part('epoch', (SELECT max(times.high::timestamp AT TIME ZONE name) FROM zones)
                                    - times.high) END,
       p.is_column,
       CASE WHEN NOT p.is_column THEN NULL
            -- Text such as '2025-12' sorts in the same order as the decimal fraction with the same
            -- digits.
            WHEN p.is_text AND p.partstrat = 'r' AND b.high ~ '^[0-9][-0-9_/.: ]{0,40}$'
              THEN ('0.' || regexp_replace(b.high, '[^0-9]', '', 'g'))::float8
            WHEN NOT (p.is_time OR p.is_number) OR b.high = 'NULL' THEN NULL
            WHEN lower(b.high) = '-infinity' OR b.high LIKE '% BC' THEN '-infinity'
            WHEN p.is_time THEN date_part('epoch', times.high)
            WHEN b.high ~ '^-?[0-9.]+(e[-+][0-9]+)?$'
              THEN round(greatest(least(b.high::numeric, 1e300), -1e300), 300)::float8
            ELSE 'infinity' END,
       b.inclusive OR p.partstrat = 'l'
FROM unnest($1::oid[], $2::oid[]) t(oid, parent),
     LATERAL (SELECT partdefid, partstrat, opcintype AS type, partattrs[0] <> 0 AND opcdefault AS is_column,
                     opcintype = ANY ('{date, timestamp, timestamptz}'::regtype[]) AS is_time,
                     opcintype = ANY ('{int2, int4, int8, numeric, float4, float8}'::regtype[]) AS is_number,
                     opcintype = ANY ('{text, bpchar}'::regtype[]) AS is_text
              FROM pg_partitioned_table,
                   LATERAL (SELECT * FROM pg_opclass WHERE oid = partclass[0] OFFSET 0) c
              WHERE partrelid = t.parent OFFSET 0) p
-- A text value in another column of the key can contain the separator, and then the bound is left
-- unread. A list with a single value is read like a range up to that value.
LEFT JOIN LATERAL (
  SELECT btrim(split_part(substr(ends[1], length('FOR VALUES FROM (') + 1), ',', 1), $$'$$) AS low,
         btrim(split_part(ends[2], ',', 1), $$')$$) AS high,
         -- If the key has several columns, the partition may get no rows with the first column's
         -- lower value, and may get rows with its upper value.
         btrim(split_part(ends[1], ',', 2)) = 'MAXVALUE' AS exclusive,
         btrim(split_part(ends[2], ',', 2), ' )') NOT IN ('', 'MINVALUE') AS inclusive
  FROM (SELECT string_to_array(regexp_replace(pg_get_expr(relpartbound, 0), '^FOR VALUES IN (?=[^,]*$)',
                                              'FOR VALUES FROM (MINVALUE) TO '), ') TO (') AS ends
        FROM pg_class WHERE oid = t.oid AND p.partstrat <> 'h' OFFSET 0) parts
  WHERE cardinality(ends) = 2 OFFSET 0) b ON true,
LATERAL (
  SELECT CASE WHEN b.low IS NULL THEN 'infinity'
              WHEN NOT p.is_time OR b.low IN ('MINVALUE', '-infinity') OR b.low LIKE '% BC' THEN '-infinity'
              WHEN b.low ~ '^[0-9]{4}-[-0-9:.+ ]+$' THEN b.low::timestamptz + b.exclusive::int * step
              ELSE 'infinity' END AS low,
         CASE WHEN p.is_time AND b.high ~ '^[0-9]{4}-[-0-9:.+ ]+$'
              THEN b.high::timestamptz + b.inclusive::int * step
              ELSE 'infinity' END AS high
  FROM (SELECT CASE p.type WHEN 'date'::regtype THEN interval '1 day' ELSE '1 microsecond' END) s(step)
  OFFSET 0) times
