-- The host compiler and flags of each toolkit in each run, and the version of warpcheck that ran it.
SELECT DISTINCT
  json_extract(part.record, '$.run') AS run,
  json_extract(part.record, '$.warpcheck_version') AS warpcheck_version,
  json_extract(toolkit.value, '$.version') AS toolkit_version,
  json_extract(toolkit.value, '$.host_compiler') AS host_compiler,
  json_extract(toolkit.value, '$.flags') AS flags
FROM run_parts AS part, json_each(part.record, '$.toolkits') AS toolkit
ORDER BY json_extract(part.record, '$.started'), toolkit.key;
