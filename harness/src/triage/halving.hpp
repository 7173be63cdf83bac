#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

using Names = std::vector<std::string>;  // of tests, kernels or source files

// Narrows `all`, with all of which a test fails, to those that the failure needs, and keeps their order. A failure that
// needs very many, as when each leaks a little, leaves more than it needs, since the number of tries is limited.
Names needed_among(const Names& all, const std::function<bool(const Names&)>& fails_with);

// "a", "a and b", "12 tests from a to l"
std::string words_for(const Names& names, std::string_view noun);

}  // namespace warpcheck
