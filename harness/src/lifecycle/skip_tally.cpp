#include "lifecycle/skip_tally.hpp"

#include <fmt/format.h>

#include <set>

#include "support/text.hpp"

namespace warpcheck {

void SkipTally::add(const Result& result) {
  if (result.is_provisional || !rules_.wants_gpus || (result.device == cpu_device && !rules_.fell_back_to_cpu)) return;
  const bool is_skip = result.status == Status::skip;
  // What `requires` rules out is never attempted.
  const bool skipped_itself = is_skip && result.cause == Cause::requirement && result.attempts;
  const bool could_not_start = is_skip && result.cause != Cause::requirement;
  const auto count = [&](Yield& yield, bool skip_counts) {
    yield.has_verdict |= is_checked(result.status) || result.status == Status::error;
    if (skip_counts && yield.first_skip.empty())
      yield.first_skip = fmt::format("{} was skipped on {}{}{}", result.case_name, Slot::of(result).text(),
                                     result.detail.empty() ? "" : ": ", shorten(first_line(result.detail), 200));
  };
  LaneKey lane = lane_of_case(result);
  if (rules_.is_spread) lane.slot.device = result.device_name;
  count(gpus_[lane.slot.place()], skipped_itself);

  const Case* instance = finder_.case_of(result);
  if (instance == nullptr || !instance->has_tests()) return;
  const bool is_whole =
      rules_.has_whole_suites && instance->program->chosen_tests.empty() && instance->program->framework_args.empty();
  count(suites_[lane], skipped_itself && is_whole);
  count(suites_[{lane.case_name, {}}], could_not_start);
}

std::vector<std::string> SkipTally::gaps() const {
  const std::string_view remedy = rules_.fell_back_to_cpu ? "pass --device cpu to go on without a GPU"
                                                          : "if that is as it should be, say so in `requires`";
  std::vector<std::string> gaps;
  std::set<std::string> named_suites;
  std::set<Slot> explained;
  for (const auto& [lane, yield] : suites_) {
    if (!yield.is_idle()) continue;
    explained.insert(lane.slot.place());
    if (named_suites.insert(lane.case_name).second)
      gaps.push_back(fmt::format("the suite {} ran no test ({}); {}", lane.case_name, yield.first_skip, remedy));
  }
  for (const auto& [gpu, yield] : gpus_) {
    if (yield.is_idle() && !explained.contains(gpu))
      gaps.push_back(fmt::format("{} checked nothing ({}); {}", gpu.text(), yield.first_skip, remedy));
  }
  return gaps;
}

}  // namespace warpcheck
