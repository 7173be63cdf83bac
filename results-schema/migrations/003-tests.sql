-- The name of a test inside an instance, or '' for the instance as a whole. `name` ends with it.
ALTER TABLE cases ADD COLUMN test TEXT NOT NULL DEFAULT '';
-- Earlier releases kept only `name`, so it is split at the first '::' that is not among the parameters.
UPDATE cases SET test = CASE
    WHEN instr(substr(name, 1, instr(substr(name, 2), '::')), '[') = 0
      THEN substr(name, instr(substr(name, 2), '::') + 3)
    WHEN instr(name, ']::') > 0 THEN substr(name, instr(name, ']::') + 3)
    ELSE ''
  END
WHERE instr(substr(name, 2), '::') > 0;

ALTER TABLE result_rows ADD COLUMN duration_ms REAL;
ALTER TABLE result_rows ADD COLUMN gpus INTEGER; -- one of `texts`
ALTER TABLE result_rows ADD COLUMN gpu_share REAL;

-- What a program or a test printed, as one zstd frame. It is kept apart, so that a scan of the
-- results reads none of it.
CREATE TABLE result_outputs (
  run    INTEGER NOT NULL,
  lane   INTEGER NOT NULL,
  output BLOB NOT NULL,
  PRIMARY KEY (run, lane)
);

-- Bit 8 of `statuses_seen` says that the lane has passed on a retry.
UPDATE lanes SET statuses_seen = statuses_seen | 256
WHERE id IN (SELECT lane FROM result_rows WHERE status IN (0, 5) AND attempts > 1);

DROP VIEW results;
DROP VIEW keyed_results;

CREATE VIEW keyed_results AS
SELECT
  run_rows.name AS run,
  run_rows.started AS started,
  nullif(run_rows.label, '') AS label,
  nullif(run_rows.revision, '') AS revision,
  cases.name AS case_name,
  (SELECT text FROM texts WHERE id = r.case_hash) AS case_hash,
  nullif(slots.toolkit, '') AS toolkit,
  nullif(e.toolkit_version, '') AS toolkit_version,
  nullif(slots.arch, '') AS arch,
  nullif(e.host, '') AS host,
  nullif(slots.device, '') AS device,
  nullif(e.device_name, '') AS device_name,
  nullif(e.cc, '') AS cc,
  nullif(e.driver, '') AS driver,
  (SELECT name FROM statuses WHERE id = r.status) AS status,
  (SELECT text FROM texts WHERE id = r.cause) AS cause,
  (SELECT text FROM texts WHERE id = r.detail) AS detail,
  r.attempts AS attempts,
  r.max_ulp AS max_ulp,
  CASE typeof(r.output_hash)
    WHEN 'blob' THEN lower(hex(r.output_hash)) ELSE r.output_hash END AS output_hash,
  (SELECT text FROM texts WHERE id = r.code_hash) AS code_hash,
  r.registers AS registers,
  r.spill_bytes AS spill_bytes,
  r.time_ms AS time_ms,
  nullif(e.kernel_driver, '') AS kernel_driver,
  nullif(slots.driver_name, '') AS driver_name,
  nullif(cases.test, '') AS test,
  r.duration_ms AS duration_ms,
  (SELECT text FROM texts WHERE id = r.gpus) AS gpus,
  r.gpu_share AS gpu_share,
  run_rows.id AS run_id,
  r.lane AS lane_id,
  r.status AS status_id
-- CROSS JOIN keeps runs outermost, so a filter on a run or on a case seeks instead of scanning.
FROM run_rows
CROSS JOIN result_rows AS r ON r.run = run_rows.id
JOIN lanes ON lanes.id = r.lane
JOIN cases ON cases.id = lanes.case_id
JOIN slots ON slots.id = lanes.slot
JOIN environments AS e ON e.id = r.environment;

CREATE VIEW results AS
SELECT
  run, started, label, revision, case_name, case_hash, toolkit, toolkit_version, arch,
  host, device, device_name, cc, driver, status, cause, detail, attempts,
  max_ulp, output_hash, code_hash, registers, spill_bytes, time_ms, kernel_driver, driver_name,
  test, duration_ms, gpus, gpu_share
FROM keyed_results;
