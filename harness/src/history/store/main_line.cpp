#include "history/store/main_line.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

namespace warpcheck {
namespace {

std::string main_branch(std::span<const StoredRun> runs, bool has_labels) {
  constexpr std::size_t most_days = 14;
  std::set<std::string> days;
  std::map<std::string, std::set<std::string>> days_by_branch;
  std::string main;
  for (const StoredRun& run : std::views::reverse(runs)) {
    if (has_labels && run.label.empty()) continue;
    const std::string& day = *days.insert(run.started.substr(0, run.started.find('T'))).first;
    if (days.size() > most_days) break;
    for (const std::string& branch : run.commit.branches) {
      days_by_branch[branch].insert(day);
      if (days_by_branch[branch].size() >= days_by_branch[main].size()) main = branch;
    }
  }
  // A developer may spend most days on a branch.
  for (const char* usual : {"master", "main"}) {
    if (!has_labels && days_by_branch.contains(usual)) main = usual;
  }
  return main;
}

}  // namespace

void mark_runs_aside(std::span<StoredRun> runs) {
  const bool has_labels = !std::ranges::all_of(runs, &std::string::empty, &StoredRun::label);
  const std::string main = main_branch(runs, has_labels);
  const StoredRun none;
  const StoredRun* tip = &none;
  std::map<std::string_view, const StoredRun*> last_of_label;
  std::set<std::string_view> labels_of_main;
  std::set<std::string_view> left;  // all that shows the order of commits where git was not at hand
  for (StoredRun& run : runs) {
    if (run.revision.empty()) continue;
    const auto& [time, branches] = run.commit;
    const StoredRun* last = std::exchange(last_of_label[run.label], &run);
    if (branches.contains(main) && !run.label.empty()) labels_of_main.insert(run.label);
    // A nightly job may be given a commit that is no longer the newest of its branch.
    const bool is_elsewhere = !main.empty() && (branches.empty() ? time > 0 && !labels_of_main.contains(run.label)
                                                                 : !branches.contains(main));
    const bool is_older = time > 0 ? time < tip->commit.time : left.contains(run.revision);
    const bool is_an_edit = has_labels && run.label.empty() && run.revision.ends_with("-dirty");
    // A label may stay at one release, be rolled back to one, or belong to another repository.
    const bool goes_on =
        last != nullptr && !run.label.empty() &&
        (run.revision == last->revision ? !last->is_aside || (run.label == tip->label && !is_elsewhere)
                                        : !last->is_aside && !is_elsewhere && time > last->commit.time);
    run.is_aside = !goes_on && run.revision != tip->revision && (is_older || is_elsewhere || is_an_edit);
    if (run.is_aside || (is_older && run.label != tip->label)) continue;
    if (run.revision != tip->revision) left.insert(tip->revision);
    tip = &run;
  }
}

}  // namespace warpcheck
