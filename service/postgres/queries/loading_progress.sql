-- The steps of the units with the roots ($1, $2) that have been committed.
SELECT r.place - 1, archive, step
FROM unnest($1::name[], $2::name[]) WITH ORDINALITY r(moved_to, moved_as, place) JOIN tablegc.loading USING (moved_to, moved_as)
