-- When each host first and last ran each driver.
SELECT host, driver, min(started) AS first_run, max(started) AS last_run
FROM results
WHERE driver IS NOT NULL
GROUP BY host, driver
ORDER BY host, first_run;
