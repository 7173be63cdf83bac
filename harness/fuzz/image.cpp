#include "toolchain/image.hpp"

#include "fuzz/fuzz.hpp"

namespace warpcheck {
namespace {

void fuzz_image(std::string_view input) {
  read_ptx(input);
  read_image(input);
}

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_image, HostError)
