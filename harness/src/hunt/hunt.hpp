#pragma once

#include <functional>
#include <optional>

#include "hunt/bug_list.hpp"

namespace warpcheck {

enum class Generators { both, scalar, tensor };

struct HuntRequest {
  Selection selection;
  fs::path folder = "found";
  std::uint64_t seed = 0;
  std::optional<Seconds> duration;
  std::optional<std::uint64_t> kernels;
  Generators generators = Generators::both;
  unsigned jobs = core_count();
};

struct HuntOutcome {
  std::uint64_t kernels = 0;
  std::vector<Bug> bugs;
  std::size_t unexamined = 0;     // failures that it had not finished with when it ended
  std::vector<std::string> gaps;  // what was asked for and not hunted in, and what has cut the hunt short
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
