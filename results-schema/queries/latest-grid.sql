-- The latest run by toolkit, driver and GPU model.
SELECT
  toolkit_version, driver, device_name,
  sum(status IN ('pass', 'xpass')) AS passed,
  sum(status IN ('fail', 'flaky')) AS failed,
  sum(status = 'xfail') AS known,
  sum(status IN ('built', 'skip', 'error')) AS unchecked
FROM results
WHERE run = (SELECT run FROM runs ORDER BY sorted_as DESC, sequence DESC LIMIT 1)
GROUP BY toolkit_version, driver, device_name
-- By major and minor as numbers, so that 12.9 comes before 12.10.
ORDER BY
  CAST(toolkit_version AS INTEGER),
  CAST(substr(toolkit_version, instr(toolkit_version, '.') + 1) AS INTEGER),
  driver, device_name;
