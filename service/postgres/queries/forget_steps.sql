-- Forgets that these steps were done. What they had created no longer exists, so they have to be
-- repeated.
DELETE FROM tablegc.loading l USING unnest($1::name[], $2::name[], $3::bigint[], $4::bigint[]) s(moved_to, moved_as, archive, step)
WHERE (l.moved_to, l.moved_as, l.archive, l.step) = (s.moved_to, s.moved_as, s.archive, s.step)
