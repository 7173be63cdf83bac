#pragma once

#include <functional>
#include <optional>

#include "hunt/bug_list.hpp"

namespace warpcheck {

// The number of kernels in one compile.
inline constexpr std::uint64_t hunt_batch = 200;

struct HuntRequest {
  Selection selection;
  fs::path folder = "found";
  std::uint64_t seed = 0;
  std::optional<Seconds> duration;
  std::optional<std::uint64_t> kernels;
  unsigned jobs = core_count();
};

struct HuntOutcome {
  std::uint64_t kernels = 0;
  std::vector<Bug> bugs;
  std::string fault;  // what has cut the hunt short, unless it was told to stop
};

// The hunt makes only one of these calls at a time.
struct HuntObserver {
  std::function<void(const std::vector<Result>& lanes)> started;
  std::function<void(const HuntOutcome& so_far)> progressed;
  std::function<void(const fs::path& file)> found;
};

// Hunts until the duration or the number of kernels is reached, or until a stop signal comes. Throws a HostError if a
// toolkit, driver or GPU that was asked for is missing.
HuntOutcome hunt(const HuntRequest& request, const Config& config, const HuntObserver& observer);

}  // namespace warpcheck
