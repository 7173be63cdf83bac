#include "history/store/main_line.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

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
  const StoredRun none;
  const StoredRun* tip = &none;
  std::map<std::string_view, const StoredRun*> last_of_label;
  std::set<std::string_view> left;  // all that shows the order of commits where git was not at hand
  for (StoredRun& run : runs) {
    if (run.revision.empty()) continue;
    const auto& [time, branches] = run.commit;
    const StoredRun* last = std::exchange(last_of_label[run.label], &run);
    // A label may stay at one release, or belong to another repository.
    const bool goes_on = last != nullptr && !last->is_aside && !run.label.empty() &&
                         (run.revision == last->revision || (branches.contains(main) && time > last->commit.time));
    // A CI job may be given a commit that is no longer the newest of its branch.
    const bool is_elsewhere = branches.empty() ? time > 0 && run.label.empty() : !branches.contains(main);
    const bool is_older = time > 0 ? time < tip->commit.time : left.contains(run.revision);
    run.is_aside = !goes_on && run.revision != tip->revision && (is_older || (is_elsewhere && !main.empty()));
    if (run.is_aside || is_older) continue;
    if (run.revision != tip->revision) left.insert(tip->revision);
    tip = &run;
  }
}

}  // namespace warpcheck
