#include "fuzz/fuzz.hpp"
#include "toolchain/kernel_names.hpp"

namespace warpcheck {
namespace {

void fuzz_symbol(std::string_view input) {
  const std::string symbol(input);
  demangle(symbol);
  marker_in(symbol);
}

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_symbol, InputError)
