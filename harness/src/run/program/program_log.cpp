#include "run/program/program_log.hpp"

#include <re2/re2.h>

#include "support/text.hpp"

namespace warpcheck {
namespace {

bool is_harmless(const FailedCall& call) {
  // These errors are normal: polling work that has not finished, freeing memory in a static destructor after the driver
  // has shut down, and enabling peer access twice.
  static const RE2 harmless_error("CUDA_ERROR_(NOT_READY|DEINITIALIZED|PEER_ACCESS_ALREADY_ENABLED)");
  // Libraries call these functions to probe for driver features, and to ask whether a pointer is a device pointer.
  static const RE2 probe("cu(GetProcAddress|GetExportTable|PointerGetAttributes?)(_v\\d+)?");
  return RE2::FullMatch(call.error_name, harmless_error) || RE2::FullMatch(call.function, probe);
}

}  // namespace

std::vector<FailedCall> failed_calls_in(std::string_view log) {
  static const RE2 returning(R"(Returning (\d+) \((\w+)\)(?: from (\w+))?)", RE2::Latin1);
  static const RE2 explaining(R"(\[E\] *(.+))", RE2::Latin1);
  std::vector<FailedCall> calls;
  FailedCall call;
  for (const std::string& line : split(log, '\n')) {
    if (RE2::PartialMatch(line, returning, &call.error, &call.error_name, &call.function)) {
      if (!is_harmless(call)) calls.push_back(call);
      call = {};
    } else if (call.reason.empty() && RE2::PartialMatch(line, explaining, &call.reason)) {
      call.reason = shorten(call.reason.substr(0, call.reason.find(", to get more information")), 500);
    }
  }
  return calls;
}

}  // namespace warpcheck
