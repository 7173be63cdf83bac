#pragma once

#include <string>

#include "hunt/evidence.hpp"
#include "plan/workload.hpp"

namespace warpcheck {

// A case whose tag is this, followed by ideas joined by `+`, shows the bug of that shape.
inline constexpr std::string_view shape_tag = "shape:";
// These two are followed by a setting of its Evidence.
inline constexpr std::string_view wrong_tag = "wrong:";
inline constexpr std::string_view right_tag = "right:";

// With these, undefined behaviour ends a run on the CPU, and so shows as a crash.
inline const std::vector<std::string> ubsan_flags{
    "-O0", "-fno-wrapv", "-ftrapv", "-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error"};

// A shrunk failure, written as an ordinary case.
struct Finding {
  GeneratedKernel kernel;
  Cause cause = Cause::mismatch;
  std::string shape;  // as in its tag
  std::string yaml;
  std::string detail;
  std::string doubt;  // why it is not confirmed; empty if it is
};

// Writes the kernel as a case, and runs that as `warpcheck run` would. It is confirmed if it fails in fresh processes,
// its control passes, and, if it has a spelling for the CPU, the host compiler agrees with the expected values under
// UBSan.
Finding confirmed_finding(const GeneratedKernel& kernel, Cause cause, const Evidence& evidence,
                          const KernelRunner& runner, Workload& workload);

// Returns the shape of a failure of a kernel with these ideas. A compiler's crash is never the same bug as a wrong
// result.
std::set<std::string> shape_of(std::set<std::string> ideas, Cause cause);

}  // namespace warpcheck
