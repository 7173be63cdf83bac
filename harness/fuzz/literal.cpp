#include "data/literal.hpp"

#include "fuzz/fuzz.hpp"

namespace warpcheck {
namespace {

void fuzz_literal(std::string_view input) {
  if (input.empty()) return;
  const auto type = static_cast<ElementType>((input[0] & 0xff) % (static_cast<int>(ElementType::fp8_e5m2) + 1));
  const std::string element = parse_literal(type, input.substr(1));
  require(parse_literal(type, decimal_text(type, bytes_of(element).data())) == element);
}

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_literal, InputError)
