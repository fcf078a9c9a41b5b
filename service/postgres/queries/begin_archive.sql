WITH archive AS (
  INSERT INTO tablegc.archives (state, place, rule, instance) VALUES ('writing', $1, $2, $3) RETURNING id
), contents AS (
  INSERT INTO tablegc.archived
  SELECT archive.id, t.*, tablegc.definition(t.id)
  FROM archive,
       unnest($4::bigint[], $5::oid[], $6::text[], $7::name[], $8::name[], $9::name[], $10::name[],
              $11::name[], $12::bigint[], $13::bigint[], $14::name[], $15::name[], $16::bigint[],
              $17::bigint[], $18::bigint[], $19::bigint[], $20::bigint[], $21::name[], $22::name[],
              $23::text[]) t(id)
)
TABLE archive
