-- Gives archive $1 the state $3, if it has the state $2. Returns whether it had.
WITH saved AS (
  UPDATE tablegc.archives
  SET state = $3, bytes = $4, sha256 = $5, error = $6, keep_for = $7,
      saved_at = CASE state WHEN 'complete' THEN saved_at ELSE clock_timestamp() END
  WHERE id = $1 AND state = $2
  RETURNING id
)
SELECT count(*) > 0 FROM saved
