#include "triage/precedents.hpp"

#include <algorithm>

#include "history/store/lane_history.hpp"

namespace warpcheck {
namespace {

bool has_same_toolkit(const Result& a, const Result& b) {
  return a.toolkit == b.toolkit && a.toolkit_version == b.toolkit_version && a.arch == b.arch;
}

// A program also has host code, which its `code_hash` does not cover.
bool has_same_code_and_card(const Result& a, const Result& b, const Case& instance) {
  const bool is_same =
      a.code_hash == b.code_hash && (has_same_toolkit(a, b) || (!a.code_hash.empty() && !instance.program));
  return is_same && a.device == b.device && a.driver_name == b.driver_name;
}

// No case's hash covers the project that it builds or runs, so only a run or a clean commit vouches for that.
bool has_same_source(const Result& a, const Result& b, const Case& instance) {
  return !instance.is_external() || a.run == b.run ||
         (a.revision == b.revision && !a.revision.empty() && !a.revision.ends_with("-dirty"));
}

// Returns the verdicts on this form of the case, newest first, back to the run in which it last passed on this card.
std::vector<Result> results_back_to_a_pass(const Result& failure, const Case& instance, const Workload& workload) {
  const HistoryDatabase database(workload.config.database, HistoryDatabase::Access::read);
  const LaneHistory history(database, {.chooses_id = [&](const TestId& id) { return id.text() == failure.case_name; }});
  std::vector<Result> results;
  std::optional<RunIndex> last_pass;
  history.walk(history.all_lanes(), history.newest_first(), SampleColumns::all, [&](Cards cards) {
    if (last_pass && cards[0].run != *last_pass) return Walk::stop;
    for (const LaneSample& sample : cards) {
      if (!is_checked(sample.status) || history.text(sample.case_hash) != failure.case_hash) continue;
      results.push_back(history.result_of(sample));
      if (is_right(sample.status) && has_same_code_and_card(results.back(), failure, instance)) last_pass = sample.run;
    }
    return Walk::on;
  });
  return results;
}

// Describes a result as an experiment, if it differs from the failure in one thing only.
std::optional<Trial> as_experiment(const Result& other, const Result& failure) {
  const bool same_driver = other.driver == failure.driver;
  if (other.device == cpu_device) return std::nullopt;
  if (other.toolkit_version != failure.toolkit_version) {
    if (other.arch != failure.arch || other.device != failure.device || !same_driver) return std::nullopt;
    if (other.toolkit_version.empty()) return std::nullopt;
    return toolkit_trial(other.toolkit_version,
                         failure.toolkit_version.empty() ? Experiment::runtime_toolkit : Experiment::toolkit);
  }
  if (other.device.empty() || other.toolkit != failure.toolkit) return std::nullopt;
  if (other.device == failure.device)
    return same_driver || other.arch != failure.arch ? std::nullopt : std::optional(driver_trial(other.driver));
  const bool same_model = other.device_name == failure.device_name;
  if (!same_driver || (same_model && other.arch != failure.arch)) return std::nullopt;
  return gpu_trial(other.device, other.device_name, same_model);
}

std::optional<Trial> last_pass_among(const std::vector<Result>& results, const Result& failure, const Case& instance) {
  const auto own = std::ranges::find_if(results, [&](const Result& result) {
    return is_right(result.status) && has_same_code_and_card(result, failure, instance);
  });
  if (own != results.end() && has_same_source(*own, failure, instance)) {
    const std::string driver = own->driver == failure.driver ? "" : ", under driver " + own->driver;
    return Trial{.experiment = Experiment::same_code,
                 .title = "before, on this card" + driver,
                 .setting = own->driver,
                 .answer = Answer::right,
                 .run = own->run};
  }
  const auto earlier = std::ranges::find_if(results, [&](const Result& result) {
    return is_right(result.status) && !has_same_source(result, failure, instance) &&
           has_same_toolkit(result, failure) && result.device_name == failure.device_name &&
           result.driver == failure.driver;
  });
  if (earlier == results.end()) return std::nullopt;
  return Trial{.experiment = Experiment::other_revision,
               .title = "before, with this toolkit and driver",
               .setting = earlier->revision == failure.revision ? "" : earlier->revision,
               .answer = Answer::right,
               .run = earlier->run};
}

}  // namespace

std::vector<Trial> precedents_of(const Result& failure, const Case& instance, const Workload& workload) {
  // A result does not say whether a sanitizer has checked it.
  if (!fs::exists(workload.config.database) || failure.cause == Cause::sanitizer || failure.device == cpu_device)
    return {};
  std::vector<Result> results = results_back_to_a_pass(failure, instance, workload);
  std::vector<Trial> trials;
  if (auto pass = last_pass_among(results, failure, instance)) trials.push_back(std::move(*pass));

  // A pass from before the failure began clears nothing, since a card or the host may have gone bad after it.
  const auto first_bad = std::ranges::find_if(results.rbegin(), results.rend(), [&](const Result& result) {
    return result.run == failure.run || (is_steady_failure(result.status) && result.driver == failure.driver &&
                                         has_same_code_and_card(result, failure, instance));
  });
  if (first_bad == results.rend()) return trials;
  results.erase(std::ranges::find(results.rbegin(), results.rend(), first_bad->run, &Result::run).base(),
                results.end());
  for (const Result& result : results) {
    std::optional<Trial> trial = as_experiment(result, failure);
    if (!trial || find_like(*trial, trials) != nullptr || !has_same_source(result, failure, instance)) continue;
    trial->run = result.run;
    if (answer_in(result, failure) != Answer::unclear) trials.push_back(answered(std::move(*trial), result, failure));
  }
  return trials;
}

std::set<std::string> tests_run_with(const Result& failure, const Workload& workload) {
  if (failure.run.empty()) return {};
  const HistoryDatabase database(workload.config.database, HistoryDatabase::Access::read);
  const auto is_of_the_suite = [&](const TestId& id) {
    return id.instance == failure.id().instance && !id.test.empty();
  };
  const LaneHistory history(database, {.chooses_id = is_of_the_suite});
  std::set<std::string> tests;
  for (const LaneSample& sample :
       history.samples_in(history.run_named(failure.run), history.all_lanes(), SampleColumns::timed)) {
    if (*sample.slot == Slot::of(failure)) tests.emplace(history.lanes()[sample.lane].id.test);
  }
  return tests;
}

}  // namespace warpcheck
