#include "model/result.hpp"

#include <algorithm>
#include <array>

#include "support/enum_names.hpp"

namespace warpcheck {
namespace {

constexpr auto status_names = enum_names<Status>({{Status::pass, "pass"},
                                                  {Status::built, "built"},
                                                  {Status::fail, "fail"},
                                                  {Status::flaky, "flaky"},
                                                  {Status::xfail, "xfail"},
                                                  {Status::xpass, "xpass"},
                                                  {Status::skip, "skip"},
                                                  {Status::error, "error"}});

constexpr auto cause_names = enum_names<Cause>({{Cause::none, ""},
                                                {Cause::mismatch, "mismatch"},
                                                {Cause::unwritten, "unwritten"},
                                                {Cause::overrun, "overrun"},
                                                {Cause::cuda_error, "cuda_error"},
                                                {Cause::no_error, "no_error"},
                                                {Cause::crash, "crash"},
                                                {Cause::timeout, "timeout"},
                                                {Cause::build, "build"},
                                                {Cause::resources, "resources"},
                                                {Cause::arguments, "arguments"},
                                                {Cause::exit_code, "exit_code"},
                                                {Cause::stdout_text, "stdout"},
                                                {Cause::sanitizer, "sanitizer"},
                                                {Cause::requirement, "requires"},
                                                {Cause::unsupported_arch, "unsupported_arch"},
                                                {Cause::driver_too_old, "driver_too_old"},
                                                {Cause::needs_gpu, "needs_gpu"},
                                                {Cause::self_reference, "self_reference"},
                                                {Cause::reference, "reference"},
                                                {Cause::device_lost, "device_lost"},
                                                {Cause::node_lost, "node_lost"},
                                                {Cause::host, "host"}});

}  // namespace

std::string_view name_of(Status status) { return status_names.of(status); }
std::string_view name_of(Cause cause) { return cause_names.of(cause); }
std::optional<Status> status_named(std::string_view name) { return status_names.find(name); }
std::optional<Cause> cause_named(std::string_view name) { return cause_names.find(name); }

std::vector<std::string> failure_cause_names() {
  return {cause_names.begin() + static_cast<int>(Cause::mismatch),
          cause_names.begin() + static_cast<int>(Cause::requirement)};
}

}  // namespace warpcheck
