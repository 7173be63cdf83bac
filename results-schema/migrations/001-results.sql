-- Read the views `results` and `runs` at the end of this file. The tables may change between
-- versions. A key part that does not apply is stored as '', since NULL defeats UNIQUE and joins.

CREATE TABLE run_rows (
  id       INTEGER PRIMARY KEY,
  name     TEXT NOT NULL UNIQUE,
  started  TEXT NOT NULL,
  label    TEXT NOT NULL,
  revision TEXT NOT NULL
);

-- One host's share of a run. `record` is its line in a JSON Lines record: the plan, the toolkits
-- with their host compilers and flags, the GPUs, the pool and warpcheck's version.
CREATE TABLE run_parts (
  id     INTEGER PRIMARY KEY,
  run    INTEGER NOT NULL,
  state  TEXT NOT NULL,
  record TEXT NOT NULL
);
CREATE INDEX run_parts_by_run ON run_parts (run, state);

CREATE TABLE statuses (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO statuses VALUES
  (0, 'pass'), (1, 'built'), (2, 'fail'), (3, 'flaky'),
  (4, 'xfail'), (5, 'xpass'), (6, 'skip'), (7, 'error');

CREATE TABLE tallies (
  run    INTEGER NOT NULL,
  status INTEGER NOT NULL,
  count  INTEGER NOT NULL,
  PRIMARY KEY (run, status)
) WITHOUT ROWID;

CREATE TABLE cases (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);

-- Causes, details and the hashes of cases and code: text that repeats night after night.
CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);

CREATE TABLE environments (
  id              INTEGER PRIMARY KEY,
  toolkit         TEXT NOT NULL,
  toolkit_version TEXT NOT NULL,
  host            TEXT NOT NULL,
  device          TEXT NOT NULL,
  device_name     TEXT NOT NULL,
  cc              TEXT NOT NULL,
  driver          TEXT NOT NULL,
  UNIQUE (toolkit, toolkit_version, host, device, device_name, cc, driver)
);

CREATE TABLE slots (
  id      INTEGER PRIMARY KEY,
  toolkit TEXT NOT NULL,
  arch    TEXT NOT NULL,
  device  TEXT NOT NULL,
  UNIQUE (toolkit, arch, device)
);

-- A case in a slot. The columns after the key bound what the lane's results hold, which tells a
-- query how far back it need look. Pruning may leave them wider than the results that remain.
CREATE TABLE lanes (
  id              INTEGER PRIMARY KEY,
  case_id         INTEGER NOT NULL,
  slot            INTEGER NOT NULL,
  lowest_run      INTEGER NOT NULL DEFAULT 0,
  highest_run     INTEGER NOT NULL DEFAULT 0,
  statuses_seen   INTEGER NOT NULL DEFAULT 0, -- bit n is the status with id n
  least_registers INTEGER,
  least_spill     INTEGER,
  least_time      REAL,
  sole_output     INTEGER,                    -- a digest of the only output seen; 0 if several
  UNIQUE (case_id, slot)
);

-- Keyed by run first, so that a night's results are appended and no second index is needed.
CREATE TABLE result_rows (
  run         INTEGER NOT NULL,
  lane        INTEGER NOT NULL,
  status      INTEGER NOT NULL,
  registers   INTEGER,
  spill_bytes INTEGER,
  time_ms     REAL,
  environment INTEGER NOT NULL,
  cause       INTEGER,
  case_hash   INTEGER,
  code_hash   INTEGER,
  max_ulp     INTEGER,
  output_hash BLOB, -- bytes where the hash is lower-case hexadecimal, else text
  attempts    INTEGER,
  detail      INTEGER,
  PRIMARY KEY (run, lane)
) WITHOUT ROWID;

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
  max_ulp, output_hash, code_hash, registers, spill_bytes, time_ms
FROM keyed_results;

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
  id AS sequence
FROM run_rows;
