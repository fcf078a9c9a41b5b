-- The rows are locked in the order in which a survey writes them, so this statement cannot deadlock
-- with a survey.
UPDATE tablegc.sightings SET read_until = clock_timestamp() + $2::interval
WHERE catalog = 0 AND relid = ANY (ARRAY(
  SELECT relid FROM tablegc.sightings WHERE catalog = 0 AND relid = ANY ($1::oid[]) ORDER BY relid FOR UPDATE))
