-- Deletes the loading progress of the units with the roots ($1, $2), which are fully loaded and
-- have their quarantine marks again.
DELETE FROM tablegc.loading l USING unnest($1::name[], $2::name[]) r(moved_to, moved_as)
WHERE (l.moved_to, l.moved_as) = (r.moved_to, r.moved_as)
