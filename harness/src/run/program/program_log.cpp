#include "run/program/program_log.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <fstream>

#include "support/text.hpp"

namespace warpcheck {

std::string harmless_call_pattern() {
  return join(
      {// Work has not finished; a static destructor frees memory after the driver has shut down; a step is repeated.
       R"(\(CUDA_ERROR_(NOT_READY|DEINITIALIZED|PEER_ACCESS_ALREADY_ENABLED)\))",
       // Libraries ask these what the driver offers, and whether a pointer is the GPU's.
       R"( from cu(GetProcAddress|GetExportTable|PointerGetAttributes?)(_v[0-9]+)?\b)",
       // cudaGetDevice asks this on a thread that has no context yet, as PyTorch and CuPy do when they start.
       R"(\(CUDA_ERROR_INVALID_CONTEXT\) from cuCtxGetDevice(_v[0-9]+)?\b)"},
      "|");
}

std::vector<FailedCall> failed_calls_in(const std::filesystem::path& log) {
  static const RE2 returning(R"(Returning (\d+) \((\w+)\)(?: from (\w+))?)", RE2::Latin1);
  static const RE2 explaining(R"(\[E\] *(.+))", RE2::Latin1);
  static const RE2 harmless(harmless_call_pattern(), RE2::Latin1);
  std::vector<FailedCall> calls;
  FailedCall call;
  std::ifstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (RE2::PartialMatch(line, harmless)) {
      call = {};
    } else if (RE2::PartialMatch(line, returning, &call.error, &call.error_name, &call.function)) {
      const auto same = std::ranges::find_if(
          calls, [&](const FailedCall& other) { return other.error == call.error && other.function == call.function; });
      if (same != calls.end()) {
        ++same->count;
      } else {
        calls.push_back(call);
      }
      call = {};
    } else if (RE2::PartialMatch(line, explaining, &call.reason)) {
      // The last reason counts, since the driver also explains things that end in no error.
      call.reason = shorten(call.reason.substr(0, call.reason.find(", to get more information")), 500);
    }
  }
  return calls;
}

}  // namespace warpcheck
