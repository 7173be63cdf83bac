#pragma once

#include <optional>
#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

// A result on each side of a comparison. One is null if nothing on its side answers to the other.
struct SamplePair {
  const LaneSample* before = nullptr;
  const LaneSample* after = nullptr;
};

// Pairs each result with the one most like it on the other side: in the same lane, or else with the same release under
// another name, on another card of the model, with no device, or of the test's whole program. `varied` is the factor in
// which the sides differ by design. Both sides must be sorted by lane.
std::vector<SamplePair> pair_samples(const LaneHistory& history, const std::vector<LaneSample>& before,
                                     const std::vector<LaneSample>& after, std::optional<Factor> varied);

}  // namespace warpcheck
