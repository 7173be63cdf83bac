#include "history/store/stored_parts.hpp"

#include <algorithm>

#include "history/record/record.hpp"

namespace warpcheck {

bool is_same_share(const RunPart& a, const RunPart& b) {
  if (a.run != b.run || a.host != b.host || a.command != b.command || a.shard.number != b.shard.number) return false;
  if (a.command == cut_off_command) return a.plan_hash == b.plan_hash;
  // A node that found no GPU, or never answered, is replaced by its next try.
  if (a.devices.empty() != b.devices.empty()) return true;
  const bool has_same_plan = a.plan_hash == b.plan_hash || a.plan_hash.empty() || b.plan_hash.empty();

  return has_same_plan && (a.devices.empty() ||
                           std::ranges::find_first_of(a.devices, b.devices, &DeviceInfo::is_same) != a.devices.end());
}

std::map<std::int64_t, RunPart> stored_parts(const HistoryDatabase& database, std::int64_t run) {
  std::map<std::int64_t, RunPart> parts;
  auto rows = database.prepare("SELECT id, record FROM run_parts WHERE run = ?");
  for (rows.with(run); rows.next();) parts.emplace(rows.integer(0), parse_run_part(rows.view(1)));
  return parts;
}

void drop_part(const HistoryDatabase& database, std::int64_t run, const RunPart& part) {
  for (const auto& [id, stored] : stored_parts(database, run)) {
    if (is_same_share(stored, part)) database.prepare("DELETE FROM run_parts WHERE id = ?").run(id);
  }
}

void store_part(const HistoryDatabase& database, std::int64_t run, const RunPart& part) {
  const std::string line = record_line(part);
  // The part is compared as it will be read back, with any invalid UTF-8 replaced.
  drop_part(database, run, parse_run_part(line));
  database.prepare("INSERT INTO run_parts (run, state, record) VALUES (?, ?, ?)").run(run, name_of(part.state), line);
}

}  // namespace warpcheck
