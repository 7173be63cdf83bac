-- The twenty timed cases that took longest in the latest run.
SELECT case_name, device_name, min(time_ms) AS fastest_ms, max(time_ms) AS slowest_ms
FROM results
WHERE run = (SELECT run FROM runs ORDER BY sorted_as DESC, sequence DESC LIMIT 1) AND time_ms IS NOT NULL
GROUP BY case_name, device_name
ORDER BY slowest_ms DESC, case_name
LIMIT 20;
