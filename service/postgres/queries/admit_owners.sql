-- The statements that make schema $1 if it is missing, and give the roles $2 the right to own things
-- in it ($3) or take that back. They keep the right to use it, as they could use the old one.
SELECT format('CREATE SCHEMA %I', $1::text) WHERE $3 AND to_regnamespace(quote_ident($1::text)) IS NULL
UNION ALL
-- This keeps empty_quarantine_schemas.sql away from it.
SELECT format('COMMENT ON SCHEMA %I IS %L', $1::text, CASE WHEN $3 THEN 'An archive is being loaded.' END)
UNION ALL
SELECT format(CASE WHEN $3 THEN 'GRANT USAGE, CREATE ON SCHEMA %I TO %I' ELSE 'REVOKE CREATE ON SCHEMA %I FROM %I' END,
              $1::text, owner)
FROM unnest($2::text[]) owner WHERE owner <> current_user
