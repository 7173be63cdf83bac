#pragma once

#include <span>
#include <string>
#include <vector>

#include "history/store/lane_history.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// "a, b and c"; with more than `most`, "a, b and 5 more".
std::string listed(const std::vector<std::string>& items, std::size_t most = 6);

// "GPU-1a2b3c4d" for a UUID: enough to tell cards apart, and --device takes it.
std::string short_device(std::string_view device);

// The whole UUID, then "(H100 on node1)".
std::string device_words(const LaneHistory& history, std::string_view device);
// The newest that the device was seen in.
const StoredEnvironment& place_of(const LaneHistory& history, std::string_view device);

// "12.6, 12.8 · sm_90 · 8 GPUs"
std::string lanes_words(const LaneHistory& history, std::span<const LaneIndex> lanes);

// case_name, toolkit, arch and device.
JsonRow lane_fields(const LaneHistory& history, LaneIndex lane);

}  // namespace warpcheck
