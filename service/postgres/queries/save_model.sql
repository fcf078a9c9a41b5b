INSERT INTO tablegc.model (fingerprint, samples, coefficients, timings)
VALUES ($1, $2,
        (SELECT jsonb_object_agg(term, value) FROM unnest($3::text[], $4::float8[]) c(term, value)),
        (SELECT coalesce(jsonb_agg(t), '[]')
         FROM unnest($5::boolean[], $6::text[], $7::bigint[], $8::bigint[], $9::bigint[], $10::bigint[],
                     $11::bigint[], $12::bigint[], $13::boolean[], $14::float8[], $15::float8[], $16::float8[],
                     $17::float8[])
              t(probe, action, tables, objects, files, pages, siblings, renamed, live, parallel,
                work_seconds, commit_seconds, checks_seconds)))
ON CONFLICT (singleton) DO UPDATE
SET (fingerprint, samples, coefficients, timings)
  = (excluded.fingerprint, excluded.samples, excluded.coefficients, excluded.timings)
