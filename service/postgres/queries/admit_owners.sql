-- If $3 is true, returns the statements that create schema $1 if it is missing, and that let the
-- roles $2 own objects in it. If $3 is false, returns the statements that revoke that right. The
-- roles keep the right to use the schema, since they could use the original schema.
SELECT format('CREATE SCHEMA %I', $1::text) WHERE $3 AND to_regnamespace(quote_ident($1::text)) IS NULL
UNION ALL
SELECT format(CASE WHEN $3 THEN 'GRANT USAGE, CREATE ON SCHEMA %I TO %I' ELSE 'REVOKE CREATE ON SCHEMA %I FROM %I' END,
              $1::text, rolname)
FROM pg_roles WHERE rolname = ANY ($2::name[]) AND rolname <> current_user
