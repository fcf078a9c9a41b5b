-- Claims a request id, and waits if another open transaction has claimed the same id. Returns the
-- tables of the earlier request, or null if the id is new.
INSERT INTO tablegc.requests AS r (id) VALUES ($1)
ON CONFLICT (id) DO UPDATE SET at = r.at
RETURNING relids
