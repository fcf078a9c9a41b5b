-- With $3, the statements that make schema $1 if it is missing, and let the roles $2 own things in it.
-- Without, those that take that right back. The roles keep the right to use the schema, as they could
-- use the old one. $4 says that the schema is not a user's whole schema.
SELECT format('CREATE SCHEMA %I', $1::text) WHERE $3 AND to_regnamespace(quote_ident($1::text)) IS NULL
UNION ALL
-- This keeps empty_quarantine_schemas.sql away from the schema.
SELECT format('COMMENT ON SCHEMA %I IS %L', $1::text, CASE WHEN $3 THEN 'An archive is being loaded.' END) WHERE $4
UNION ALL
SELECT format(CASE WHEN $3 THEN 'GRANT USAGE, CREATE ON SCHEMA %I TO %I' ELSE 'REVOKE CREATE ON SCHEMA %I FROM %I' END,
              $1::text, rolname)
FROM pg_roles WHERE rolname = ANY ($2::name[]) AND rolname <> current_user
