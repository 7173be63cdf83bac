-- What failed, or gave no verdict, in the latest run.
SELECT case_name, toolkit, arch, device, status, cause, detail, driver
FROM results
WHERE run = (SELECT run FROM runs ORDER BY sorted_as DESC, sequence DESC LIMIT 1)
  AND status IN ('fail', 'flaky', 'error')
ORDER BY case_name, toolkit, arch, device;
