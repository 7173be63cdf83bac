#include "model/launch.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {

bool depends_on_sm_count(const std::vector<Launch>& launches) {
  return std::ranges::any_of(launches, [](const Launch& launch) {
    return std::ranges::any_of(launch.grid, [](const std::string& formula) { return contains(formula, "sm_count"); });
  });
}

}  // namespace warpcheck
