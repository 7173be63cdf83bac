#include "history/store/toolkit_names.hpp"

#include <algorithm>
#include <set>

#include "history/store/stored_parts.hpp"

namespace warpcheck {
namespace {

struct NamedToolkit {
  std::string name;
  std::set<std::int64_t> runs;
  std::map<std::string, std::vector<std::string>> flags_by_version;

  bool is_same(const NamedToolkit& other) const {
    return std::ranges::find_first_of(flags_by_version, other.flags_by_version) != flags_by_version.end() &&
           std::ranges::none_of(runs, [&](std::int64_t run) { return other.runs.contains(run); });
  }
};

std::vector<std::string> flags_of(const HistoryDatabase& database, std::int64_t run, const std::string& name) {
  for (const auto& [id, part] : stored_parts(database, run)) {
    const auto used = std::ranges::find(part.toolkits, name, &RunPart::UsedToolkit::name);
    if (used != part.toolkits.end()) return used->flags;
  }
  return {};
}

}  // namespace

std::map<std::string, std::string> latest_toolkit_names(const HistoryDatabase& database) {
  std::vector<NamedToolkit> toolkits;
  auto rows = database.prepare(
      "SELECT DISTINCT toolkit, toolkit_version, run FROM result_groups JOIN environments ON id = environment "
      "WHERE toolkit_version != '' ORDER BY run DESC");
  while (rows.next()) {
    auto own = std::ranges::find(toolkits, rows.text(0), &NamedToolkit::name);
    if (own == toolkits.end()) own = toolkits.insert(own, {rows.text(0)});
    own->runs.insert(rows.integer(2));
    if (!own->flags_by_version.contains(rows.text(1)))
      own->flags_by_version[rows.text(1)] = flags_of(database, rows.integer(2), rows.text(0));
  }
  std::map<std::string, std::string> latest;
  for (auto older = toolkits.begin(); older != toolkits.end();) {
    const auto heir = std::find_if(toolkits.begin(), older, [&](const auto& other) { return other.is_same(*older); });
    if (heir == older) {
      ++older;
      continue;
    }
    latest[older->name] = heir->name;
    heir->runs.merge(older->runs);
    heir->flags_by_version.merge(older->flags_by_version);
    older = toolkits.erase(older);
  }
  return latest;
}

}  // namespace warpcheck
