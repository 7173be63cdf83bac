#include "lifecycle/earlier_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "history/analysis/run_verdict.hpp"
#include "history/store/recorder.hpp"
#include "history/store/stored_parts.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::string toolkit_list(const RunPart& part) {
  std::vector<std::string> words;
  words.reserve(part.toolkits.size());
  for (const RunPart::UsedToolkit& toolkit : part.toolkits) words.push_back(toolkit.version);
  return words.empty() ? "none" : join(words, ", ");
}

std::string device_list(const RunPart& part) {
  std::vector<std::string> words;
  words.reserve(part.devices.size());
  for (const DeviceInfo& device : part.devices) {
    words.push_back(device.driver.empty() ? device.id : fmt::format("{} (driver {})", device.id, device.driver));
  }
  return words.empty() ? "none" : join(words, ", ");
}

std::string plan_change(const RunPart& then, const RunPart& now) {
  if (toolkit_list(then) != toolkit_list(now)) {
    return fmt::format("its toolkits were {}, and now are {}", toolkit_list(then), toolkit_list(now));
  }
  if (device_list(then) != device_list(now)) {
    return fmt::format("its devices were {}, and now are {}", device_list(then), device_list(now));
  }
  return "the revision, cases, tests, targets or flags have changed; repeat the arguments that it was started with";
}

}  // namespace

CaseFinder::CaseFinder(const std::vector<Case>& cases) {
  for (const Case& instance : cases) cases_[instance.name] = &instance;
}

const Case* CaseFinder::case_of(const Result& result) const {
  const auto found = cases_.find(result.id().instance);
  return found == cases_.end() ? nullptr : found->second;
}

LaneKey lane_of_case(const Result& result) { return {std::string(result.id().instance), Slot::of(result)}; }

EarlierRun read_earlier_run(const std::filesystem::path& database, std::string_view wanted) {
  const HistoryDatabase history(database, HistoryDatabase::Access::read);
  EarlierRun earlier{.run = run_to_judge(history, wanted)};
  earlier.was_incomplete = judge_run(history, earlier.run, {}).is_incomplete();
  earlier.parts = parts_of(history, earlier.run);
  const std::vector<ResultGroup> groups = result_groups(history, earlier.run.id);
  earlier.may_lack_tests = std::ranges::any_of(earlier.parts, [&](const RunPart& part) {
    // Only a part's closing line gives the number of its lanes.
    return missing_results(part, groups) > 0 ||
           (part.state == RunState::interrupted && part.lanes == 0 && part.command != "slurm");
  });
  for_each_result(history, earlier.run, [&](const Result& result) { earlier.results.push_back(result); });
  return earlier;
}

void continue_part(RunPart& part, const EarlierRun& earlier) {
  part.run = earlier.run.name;
  part.started = earlier.run.started;
  part.label = earlier.run.label;
  part.revision = earlier.run.revision;
  const auto refusal = [&](const std::string& why) {
    return InputError(fmt::format("run {} cannot be resumed: {}", part.run, why));
  };

  const auto has_part = [&](const RunPart& other) {
    return other.host == part.host && other.command == part.command && other.shard.number == part.shard.number;
  };
  auto stored = std::ranges::find_if(earlier.parts, [&](const RunPart& other) { return is_same_share(other, part); });
  if (stored == earlier.parts.end()) stored = std::ranges::find_if(earlier.parts, has_part);
  if (stored == earlier.parts.end()) {
    throw refusal(fmt::format("{} did not start it {} --slurm", part.host, part.command == "run" ? "without" : "with"));
  }
  if (stored->plan_hash != part.plan_hash) throw refusal(plan_change(*stored, part));
  part.pool = stored->pool;
  part.reruns = stored->reruns;
  part.chosen = stored->chosen;
  part.scope = stored->scope;
  if (!earlier.may_lack_tests) part.ended_suites = stored->ended_suites;
  part.packages = stored->packages;
  part.named_toolkits = stored->named_toolkits;
  part.named_targets = stored->named_targets;
}

std::vector<Result> drop_errors(const std::filesystem::path& database, const RunPart& part, const EarlierRun& earlier) {
  std::vector<Result> own;
  std::ranges::copy_if(earlier.results, std::back_inserter(own), [&](const Result& result) {
    if (part.command == "slurm") return true;
    if (result.device.empty()) return result.host == part.host || result.status != Status::error;
    return Slot::of(result).is_on_any(part.devices);
  });
  const auto errors =
      std::ranges::stable_partition(own, [](const Result& result) { return result.status != Status::error; });
  Recorder(database).remove(errors);
  own.erase(errors.begin(), errors.end());
  return own;
}

}  // namespace warpcheck
