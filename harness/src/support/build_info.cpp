#include "support/build_info.hpp"

namespace warpcheck {

std::string_view warpcheck_version() { return WARPCHECK_VERSION; }

}  // namespace warpcheck
