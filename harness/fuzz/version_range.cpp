#include "fuzz/fuzz.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

void fuzz_version_range(std::string_view input) {
  const std::string_view range = input.substr(0, input.find(' '));
  const std::string_view version = input.substr(range.size()).substr(range.size() < input.size() ? 1 : 0);
  require(compare_versions(range, version) == (0 <=> compare_versions(version, range)));
  VersionRange(range).covers(version);
  VersionRange(input).covers("12.6.85");
}

}  // namespace
}  // namespace warpcheck

WARPCHECK_FUZZ(fuzz_version_range, InputError)
