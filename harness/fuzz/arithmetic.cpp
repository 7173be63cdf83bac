#include "support/arithmetic.hpp"

#include "fuzz/fuzz.hpp"

namespace warpcheck {
namespace {

void fuzz_arithmetic(std::string_view input) { evaluate_arithmetic(input, {{"sm_count", 132}}); }

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_arithmetic, InputError)
