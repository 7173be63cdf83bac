-- The driver joins a slot. Its name is '' for the system's, which every earlier result ran under.
-- SQLite cannot change a UNIQUE constraint, so both tables are made anew, with the same ids.
-- The pragma lets the tables be renamed while a user's own view lacks the view `results`.
PRAGMA legacy_alter_table = ON;
DROP VIEW results;
DROP VIEW keyed_results;

CREATE TABLE new_slots (
  id          INTEGER PRIMARY KEY,
  toolkit     TEXT NOT NULL,
  arch        TEXT NOT NULL,
  device      TEXT NOT NULL,
  driver_name TEXT NOT NULL,
  UNIQUE (toolkit, arch, device, driver_name)
);
INSERT INTO new_slots SELECT *, '' FROM slots;
DROP TABLE slots;
ALTER TABLE new_slots RENAME TO slots;

CREATE TABLE new_environments (
  id              INTEGER PRIMARY KEY,
  toolkit         TEXT NOT NULL,
  toolkit_version TEXT NOT NULL,
  host            TEXT NOT NULL,
  device          TEXT NOT NULL,
  device_name     TEXT NOT NULL,
  cc              TEXT NOT NULL,
  driver          TEXT NOT NULL,
  kernel_driver   TEXT NOT NULL,
  driver_name     TEXT NOT NULL,
  UNIQUE (toolkit, toolkit_version, host, device, device_name, cc, driver, kernel_driver, driver_name)
);
INSERT INTO new_environments SELECT *, '', '' FROM environments;
DROP TABLE environments;
ALTER TABLE new_environments RENAME TO environments;
PRAGMA legacy_alter_table = OFF;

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
  max_ulp, output_hash, code_hash, registers, spill_bytes, time_ms, kernel_driver, driver_name
FROM keyed_results;

-- A run that was made here sorts after the others that were, even if the clock has stepped back.
-- The column is NULL for an imported run, which sorts by `started`.
ALTER TABLE run_rows ADD COLUMN sorted_as TEXT;

DROP VIEW runs;
CREATE VIEW runs AS
SELECT
  name AS run,
  started,
  nullif(label, '') AS label,
  nullif(revision, '') AS revision,
  CASE
    WHEN EXISTS (SELECT 1 FROM run_parts WHERE run = run_rows.id AND state = 'running')
      THEN 'running'
    WHEN EXISTS (SELECT 1 FROM run_parts WHERE run = run_rows.id AND state = 'interrupted')
      THEN 'interrupted'
    ELSE 'complete'
  END AS state,
  (SELECT coalesce(sum(count), 0) FROM tallies WHERE run = run_rows.id) AS results,
  id AS sequence,
  coalesce(sorted_as, started) AS sorted_as
FROM run_rows;

-- How many of a run's results are alike in these columns, so that a query about a whole run or a
-- whole GPU need not read the results. `cause` is 0 where there is none.
CREATE TABLE result_groups (
  run         INTEGER NOT NULL,
  slot        INTEGER NOT NULL,
  environment INTEGER NOT NULL,
  status      INTEGER NOT NULL,
  cause       INTEGER NOT NULL,
  count       INTEGER NOT NULL,
  PRIMARY KEY (run, slot, environment, status, cause)
) WITHOUT ROWID;
INSERT INTO result_groups
SELECT run, slot, environment, status, coalesce(cause, 0), count(*)
FROM result_rows JOIN lanes ON lanes.id = lane GROUP BY 1, 2, 3, 4, 5;
