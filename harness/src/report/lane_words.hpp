#pragma once

#include <span>
#include <string>
#include <vector>

#include "history/store/lane_history.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// "a, b and c"; with more than `most`, "a, b and 5 more".
std::string listed(const std::vector<std::string>& items, std::size_t most = 6);

// "2 failing tests in 6 lanes". Every count of what has gone wrong has this form, so that one broken test is always
// one.
std::string tests_in_lanes(std::size_t tests, std::size_t lanes, std::string_view noun = "test");

// Returns the device's whole UUID, followed by its model and host, as in "(H100 on node1)".
std::string device_words(const LaneHistory& history, std::string_view device);
// Returns the most recently added environment that has this device.
const StoredEnvironment& place_of(const LaneHistory& history, std::string_view device);

// "12.6, 12.8 · sm_90 · 8 GPUs"
std::string slots_words(const std::vector<const Slot*>& slots, std::string_view device_noun = "GPU");
std::string lanes_words(const LaneHistory& history, std::span<const LaneIndex> lanes);

JsonRow lane_fields(std::string_view case_name, const Slot& slot);

}  // namespace warpcheck
