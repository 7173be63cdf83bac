#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "model/kernel.hpp"

namespace warpcheck {

// What `ptxas -v` printed. A cubin does not tell spills from other uses of the stack.
class PtxasReport {
 public:
  explicit PtxasReport(const std::string& log);

  // Sets a kernel's static shared memory, and its spills with those of every function that it may call.
  void describe(KernelInfo& kernel, int arch, const std::multimap<std::string, std::string>& calls) const;

 private:
  using ArchAndSymbol = std::pair<int, std::string>;

  std::map<ArchAndSymbol, std::int64_t> static_shared_;
  std::map<ArchAndSymbol, std::int64_t> spills_;
  // ptxas does not say for which arch it compiled a function that stands alone, so this is the most of any.
  std::map<std::string, std::int64_t> function_spills_;
};

}  // namespace warpcheck
