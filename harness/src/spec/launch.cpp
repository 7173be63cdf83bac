#include "spec/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "spec/argument.hpp"
#include "spec/keys.hpp"
#include "spec/limits.hpp"
#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// GPU limits are not enforced here but by the build or the driver, since a case may test an invalid launch on purpose.
constexpr std::int64_t largest_extent = std::numeric_limits<std::uint32_t>::max();

std::span<const Yaml> as_dimensions(const Yaml& node) {
  if (as_filled_list(node).size() > 3) refuse(node, "expected a number or [x, y, z]");
  return as_list(node);
}

Extent read_extent(const Yaml& node) {
  Extent extent{1, 1, 1};
  std::ranges::transform(as_dimensions(node), extent.begin(), [](const Yaml& size) {
    return static_cast<std::uint32_t>(as_integer(size, 1, largest_extent));
  });
  return extent;
}

// Returns the size divided by `divisor`, rounded up. The text is a number, or arithmetic if the size uses sm_count.
std::string read_grid_size(const Yaml& size, std::int64_t divisor) {
  if (!contains(as_text(size), "sm_")) {
    const std::int64_t most = std::min(divisor, largest_extent / 2) * largest_extent;
    return std::to_string((as_integer(size, 1, most) - 1) / divisor + 1);
  }
  std::string formula = divisor == 1 ? size.text : fmt::format("(({}) + {}) / {}", size.text, divisor - 1, divisor);
  constexpr std::int64_t typical_sm_count = 132;
  for (const std::string& text : {size.text, formula}) {
    located(size, [&] { return evaluate_arithmetic(text, {{"sm_count", typical_sm_count}}); });
  }
  return formula;
}

Launch read_launch(const Yaml& node, std::vector<Datum>& data) {
  check_keys(node, keys::launch);
  Launch launch;
  const Yaml& kernel = required(node, "kernel");
  launch.kernel = trim(as_filled_text(kernel));
  if (contains(launch.kernel, "<<<") || launch.kernel.find_first_of(";\n") != std::string::npos) {
    refuse(kernel, "'kernel' is the name alone, as in scale or \"ns::scale<float, 4>\"");
  }
  if (const Yaml* block = node.find("block")) launch.block = read_extent(*block);
  if (const YamlEntry* grid = one_of(node, {"grid", "threads"})) {
    const std::span<const Yaml> sizes = as_dimensions(grid->value);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      launch.grid[axis] = read_grid_size(sizes[axis], grid->key == "threads" ? launch.block[axis] : 1);
    }
  }
  if (const Yaml* args = node.find("args")) {
    const bool lone_null = args->is_null() && !args->text.empty();
    for (const Yaml& item : lone_null ? std::span(args, 1) : as_list(*args))
      launch.args.push_back(read_argument(item, data));
  }
  if (const Yaml* shared = node.find("shared"))
    launch.shared = static_cast<std::uint32_t>(as_integer(*shared, 0, largest_extent));
  if (const Yaml* cluster = node.find("cluster")) launch.cluster = read_extent(*cluster);
  if (const Yaml* cooperative = node.find("cooperative")) launch.cooperative = as_boolean(*cooperative);
  return launch;
}

// Returns how many launches will run, with each `times` written out.
std::uint64_t add_launches(const Yaml& list, std::vector<Datum>& data, std::vector<Launch>& launches) {
  std::uint64_t total = 0;
  for (const Yaml& node : as_filled_list(list)) {
    const std::size_t first = launches.size();
    std::uint64_t count = 1;
    if (const Yaml* group = node.find("launch")) {
      check_keys(node, keys::launch_group);
      count = add_launches(*group, data, launches);
    } else {
      launches.push_back(read_launch(node, data));
    }
    if (const Yaml* times = node.find("times")) {
      launches.back().loops.push_back(
          {launches.size() - first, static_cast<std::uint64_t>(as_integer(*times, 1, max_launches))});
      count *= launches.back().loops.back().times;
    }
    total += count;
    if (total > max_launches) refuse(node, fmt::format("this makes more than {} launches", with_commas(max_launches)));
  }
  return total;
}

}  // namespace

std::vector<Launch> read_launches(const Yaml& node, std::vector<Datum>& data) {
  std::vector<Launch> launches;
  add_launches(node, data, launches);
  return launches;
}

}  // namespace warpcheck
