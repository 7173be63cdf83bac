#include "data/npy.hpp"

#include "fuzz/fuzz.hpp"

namespace warpcheck {
namespace {

void fuzz_npy(std::string_view input) {
  const NpyLayout layout = parse_npy_header(input, input.size(), ElementType::f32);
  require(layout.count > 0 && layout.data_offset + layout.count * sizeof(float) == input.size());
}

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_npy, InputError)
