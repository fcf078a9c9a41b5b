-- Changes the state of archive $1 from $2 to $3. Returns false if the state was not $2.
WITH saved AS (
  UPDATE tablegc.archives
  SET state = $3, bytes = $4, sha256 = $5, error = $6, keep_for = $7,
      saved_at = CASE state WHEN 'complete' THEN saved_at ELSE clock_timestamp() END
  WHERE id = $1 AND state = $2
  RETURNING id
)
SELECT count(*) > 0 FROM saved
