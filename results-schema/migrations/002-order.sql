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
