-- Returns the role's own search_path, which event triggers may rely on. There is no row if no event
-- trigger is enabled.
SELECT concat_ws(', ', 'pg_catalog', nullif(reset_val, ''))
FROM pg_settings
WHERE name = 'search_path' AND EXISTS (SELECT FROM pg_event_trigger WHERE evtenabled <> 'D')
