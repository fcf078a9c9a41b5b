-- What these steps had made is gone, so they have to be taken again.
DELETE FROM tablegc.loading l USING unnest($1::name[], $2::name[], $3::bigint[], $4::bigint[]) s(moved_to, moved_as, archive, step)
WHERE (l.moved_to, l.moved_as, l.archive, l.step) = (s.moved_to, s.moved_as, s.archive, s.step)
