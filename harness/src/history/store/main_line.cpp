#include "history/store/main_line.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace warpcheck {
namespace {

std::string main_branch(std::span<const StoredRun> runs) {
  constexpr std::size_t most_days = 14;
  const bool has_labels = !std::ranges::all_of(runs, &std::string::empty, &StoredRun::label);
  std::set<std::string> days;
  std::map<std::string, std::set<std::string>> days_by_branch;
  std::string main;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    if (has_labels && run->label.empty()) continue;
    const std::string& day = *days.insert(run->started.substr(0, run->started.find('T'))).first;
    if (days.size() > most_days) break;
    for (const std::string& branch : run->commit.branches) {
      days_by_branch[branch].insert(day);
      if (days_by_branch[branch].size() >= days_by_branch[main].size()) main = branch;
    }
  }
  return main;
}

}  // namespace

void mark_runs_aside(std::span<StoredRun> runs) {
  const std::string main = main_branch(runs);
  const StoredRun* tip = nullptr;
  std::set<std::string_view> passed_by;  // all that shows the order of commits where git was not at hand
  for (StoredRun& run : runs) {
    const auto& [time, branches] = run.commit;
    if (run.revision.empty() || (tip != nullptr && run.revision == tip->revision)) continue;
    // A CI job may be given a commit that is no longer the newest of its branch.
    const bool is_elsewhere = branches.empty() ? time > 0 && run.label.empty() : !branches.contains(main);
    run.is_aside = (!main.empty() && is_elsewhere) ||
                   (time > 0 ? tip != nullptr && time < tip->commit.time : passed_by.contains(run.revision));
    if (run.is_aside) continue;
    if (tip != nullptr) passed_by.insert(tip->revision);
    tip = &run;
  }
}

}  // namespace warpcheck
