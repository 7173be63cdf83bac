#include "fuzz/fuzz.hpp"
#include "spec/project.hpp"

namespace warpcheck {
namespace {

void fuzz_case(std::string_view input) {
  const std::vector<Case> instances = load_case_file({}, saved_as("case.yaml", input), "case");
  require(!instances.empty());
  for (const Case& instance : instances) {
    require(instance.sources.source || !instance.sources.files.empty());
    for (const Datum& datum : instance.data) require(datum.count > 0);
  }
}

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_case, InputError)
