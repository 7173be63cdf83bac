#include "model/result.hpp"

#include <algorithm>
#include <array>

namespace warpcheck {
namespace {

constexpr auto status_names =
    std::to_array<std::string_view>({"pass", "built", "fail", "flaky", "xfail", "xpass", "skip", "error"});

constexpr auto cause_names = std::to_array<std::string_view>({"",
                                                              "mismatch",
                                                              "unwritten",
                                                              "overrun",
                                                              "cuda_error",
                                                              "no_error",
                                                              "crash",
                                                              "timeout",
                                                              "build",
                                                              "resources",
                                                              "arguments",
                                                              "exit_code",
                                                              "stdout",
                                                              "sanitizer",
                                                              "requires",
                                                              "unsupported_arch",
                                                              "driver_too_old",
                                                              "needs_gpu",
                                                              "self_reference",
                                                              "reference",
                                                              "device_lost",
                                                              "node_lost",
                                                              "host"});
static_assert(cause_names.size() == static_cast<std::size_t>(Cause::host) + 1);

template <class Enum>
std::optional<Enum> enumerator_named(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view name_of(Status status) { return status_names.at(static_cast<std::size_t>(status)); }
std::string_view name_of(Cause cause) { return cause_names.at(static_cast<std::size_t>(cause)); }
std::optional<Status> status_named(std::string_view name) { return enumerator_named<Status>(status_names, name); }
std::optional<Cause> cause_named(std::string_view name) { return enumerator_named<Cause>(cause_names, name); }

std::vector<std::string> failure_cause_names() {
  return {cause_names.begin() + static_cast<int>(Cause::mismatch),
          cause_names.begin() + static_cast<int>(Cause::requirement)};
}

}  // namespace warpcheck
