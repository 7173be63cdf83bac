#include "history/store/pasts.hpp"

namespace warpcheck {

Pasts read_pasts(const HistoryDatabase& database, const std::vector<std::string>& instances) {
  auto rows = database.prepare(
      "SELECT e.device_name, cases.test, e.device, r.run, r.duration_ms, r.gpu_share, detail.text FROM cases "
      "CROSS JOIN lanes ON lanes.case_id = cases.id "
      "CROSS JOIN result_rows AS r ON r.run = lanes.highest_run AND r.lane = lanes.id "
      "JOIN environments AS e ON e.id = r.environment "
      "LEFT JOIN texts AS detail ON detail.id = r.detail "
      "WHERE cases.name = ?1 OR (cases.name >= ?1 || '::' AND cases.name < ?1 || ':;') ORDER BY r.run");
  Pasts pasts;
  for (const std::string& instance : instances) {
    for (rows.with(instance); rows.next();) {
      TestPast& test = pasts[{instance, rows.text(0)}].tests[rows.text(1)];
      test.last_run_on[rows.text(2)] = rows.integer(3);
      if (const auto milliseconds = rows.maybe_real(4)) test.seconds = *milliseconds / 1000;
      test.gpu_share = rows.maybe_real(5).value_or(test.gpu_share);
      test.detail = rows.text(6);
    }
  }
  return pasts;
}

bool has_gpu_results(const HistoryDatabase& database) {
  return database.prepare("SELECT 1 FROM environments WHERE device NOT IN ('', 'cpu')").next();
}

}  // namespace warpcheck
