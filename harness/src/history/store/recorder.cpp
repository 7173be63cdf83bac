#include "history/store/recorder.hpp"

#include "history/store/stored_parts.hpp"

namespace warpcheck {

void Recorder::write(const RunPart& part) {
  writer_.in_transaction([&] {
    writer_.add_or_enter_run(RunHeading::of(part));
    store_part(database_, writer_.run_id(), part);
  });
}

std::vector<Result> Recorder::write(std::vector<Result> results) {
  if (results.empty()) return results;
  // The changes to it must wait for the commit.
  std::set<LaneInRun> provisional = provisional_;
  writer_.in_transaction([&] {
    for (Result& result : results) {
      writer_.add_or_enter_run(RunHeading::of(result));
      const auto stored = writer_.add(result);
      if (!stored && !result.is_provisional) continue;
      const LaneInRun lane(result.run, LaneKey::of(result));
      // Another host may have replaced the provisional result with its own.
      const bool is_own = stored && stored->host == result.host;
      if (!stored || (is_own && provisional.contains(lane)) ||
          (!result.is_provisional && precedence(result.status) > precedence(stored->status))) {
        if (stored) writer_.replace(result);
        provisional.erase(lane);
        if (result.is_provisional) provisional.insert(lane);
      } else if (!result.is_provisional && is_own && is_unexpected_failure(stored->status)) {
        result = *stored;
      }
    }
  });
  provisional_ = std::move(provisional);
  return results;
}

void Recorder::remove(std::span<const Result> results) {
  writer_.in_transaction([&] {
    for (const Result& result : results) {
      writer_.add_or_enter_run(RunHeading::of(result));
      writer_.remove(result);
    }
  });
}

}  // namespace warpcheck
