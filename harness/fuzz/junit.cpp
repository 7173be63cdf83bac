#include "fuzz/fuzz.hpp"
#include "suites/junit_report.hpp"
#include "support/utf8.hpp"

namespace warpcheck {
namespace {

void fuzz_junit(std::string_view input) {
  for (const auto& [test, attempt] : JunitReport::of(input).value_or(JunitReport()).tests)
    require(is_valid_utf8(test) && !attempt.verdicts.empty());
}

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_junit, InputError)
