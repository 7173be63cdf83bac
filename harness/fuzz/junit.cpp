#include "fuzz/fuzz.hpp"
#include "history/record/utf8.hpp"
#include "suites/junit_report.hpp"

namespace warpcheck {
namespace {

void fuzz_junit(std::string_view input) {
  for (const auto& [test, attempt] : JunitReport::of(input).value_or(JunitReport()).tests)
    require(is_valid_utf8(test) && !attempt.verdicts.empty());
}

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_junit, InputError)
