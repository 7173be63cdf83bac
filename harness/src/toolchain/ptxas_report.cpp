#include "toolchain/ptxas_report.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <vector>

#include "support/text.hpp"

namespace warpcheck {
namespace {

std::set<std::string> reached_from(const std::string& kernel, const std::multimap<std::string, std::string>& calls) {
  std::set<std::string> reached{kernel};
  for (std::vector<std::string> unvisited{kernel}; !unvisited.empty();) {
    auto [call, end] = calls.equal_range(unvisited.back());
    for (unvisited.pop_back(); call != end; ++call) {
      if (reached.insert(call->second).second) unvisited.push_back(call->second);
    }
  }
  return reached;
}

}  // namespace

PtxasReport::PtxasReport(const std::string& log) {
  static const RE2 kernel_line(R"(Compiling entry function '(.+)' for '(sm_\w+))");
  static const RE2 function_line(R"(Function properties for (\S+))");
  static const RE2 spills(R"((\d+) bytes spill stores)");
  static const RE2 frame(R"([1-9]\d* bytes stack frame)");
  static const RE2 shared(R"((\d+) bytes smem)");
  ArchAndSymbol kernel;
  std::string function;
  for (const std::string& line : split(log, '\n')) {
    RE2::PartialMatch(line, kernel_line, &kernel.second, &kernel.first);
    RE2::PartialMatch(line, function_line, &function);
    std::int64_t bytes = 0;
    if (RE2::PartialMatch(line, shared, &bytes)) static_shared_[kernel] = bytes;
    if (!RE2::PartialMatch(line, spills, &bytes)) continue;
    if (RE2::PartialMatch(line, frame)) functions_with_frames_.insert(function);
    if (function == kernel.second) {
      spills_[kernel] = bytes;
    } else {
      // The log does not say whether this function is the last kernel's private copy, so record it both ways. The
      // cubin's call graph decides which entry is used.
      spills_[{kernel.first, fmt::format("${}${}", kernel.second, function)}] = bytes;
      function_spills_[function] = std::max(function_spills_[function], bytes);
    }
  }
}

void PtxasReport::describe(KernelInfo& kernel, const std::string& arch,
                           const std::multimap<std::string, std::string>& calls) const {
  if (!spills_.contains({arch, kernel.symbol})) return;
  if (static_shared_.contains({arch, kernel.symbol})) kernel.static_shared = static_shared_.at({arch, kernel.symbol});
  std::int64_t total = 0;
  for (const std::string& function : reached_from(kernel.symbol, calls)) {
    kernel.callees_use_stack |=
        function != kernel.symbol &&
        functions_with_frames_.contains(function.substr(function.starts_with('$') ? function.find('$', 1) + 1 : 0));
    if (spills_.contains({arch, function})) {
      total += spills_.at({arch, function});
    } else if (function_spills_.contains(function)) {
      total += function_spills_.at(function);
    }
  }
  kernel.spill_bytes = total;
  kernel.uses_scratch_memory =
      kernel.static_shared > 0 || kernel.callees_use_stack || functions_with_frames_.contains(kernel.symbol);
}

}  // namespace warpcheck
