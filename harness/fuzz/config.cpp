#include "fuzz/fuzz.hpp"
#include "spec/project.hpp"

namespace warpcheck {
namespace {

void fuzz_config(std::string_view input) {
  const Config config = load_config(saved_as("warpcheck.yaml", input));
  require(!config.cases.empty() && !config.archs.empty() && !config.devices.empty());
}

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_config, InputError)
