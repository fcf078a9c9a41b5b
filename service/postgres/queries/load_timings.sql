SELECT t.*
FROM tablegc.model, jsonb_to_recordset(timings) t(
  probe boolean, action text, tables bigint, objects bigint, files bigint, pages bigint, siblings bigint,
  renamed bigint, live boolean, parallel float8, work_seconds float8, commit_seconds float8,
  checks_seconds float8)
