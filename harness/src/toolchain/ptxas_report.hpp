#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "model/kernel.hpp"

namespace warpcheck {

// The parsed output of `ptxas -v`. It is needed because a cubin does not distinguish spills from other uses of the
// stack.
class PtxasReport {
 public:
  explicit PtxasReport(const std::string& log);

  // Sets a kernel's static shared memory and its spill bytes, which include the spills of every function that it may
  // call.
  void describe(KernelInfo& kernel, const std::string& arch,
                const std::multimap<std::string, std::string>& calls) const;

 private:
  using ArchAndSymbol = std::pair<std::string, std::string>;

  std::map<ArchAndSymbol, std::int64_t> static_shared_;
  std::map<ArchAndSymbol, std::int64_t> spills_;
  // ptxas does not say for which arch it compiled a standalone function, so this holds the maximum over all archs.
  std::map<std::string, std::int64_t> function_spills_;
  std::set<std::string> functions_with_frames_;
};

}  // namespace warpcheck
