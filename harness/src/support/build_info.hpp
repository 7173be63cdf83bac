#pragma once

#include <string_view>

namespace warpcheck {

std::string_view warpcheck_version();

}  // namespace warpcheck
