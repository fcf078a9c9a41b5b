-- SQL cannot ask for the server's cores or their load. So this query reads the clock in a loop for
-- 10 to 20 ms, and returns the share of that time in which the backend was not running.
SELECT coalesce(sum(step) FILTER (WHERE step > 20e-6) / nullif(sum(step), 0), 0)
FROM (SELECT date_part('epoch', at - lag(at) OVER ()) AS step
      FROM (SELECT clock_timestamp() AS at, generate_series(1, 40000)) looks) steps
