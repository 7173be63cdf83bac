-- The share of checked results that passed, for each run: a time series for Grafana.
SELECT started, run, label, round(100.0 * avg(status IN ('pass', 'xpass')), 2) AS percent
FROM results
WHERE status IN ('pass', 'xpass', 'fail', 'flaky', 'xfail')
GROUP BY run
ORDER BY started;
