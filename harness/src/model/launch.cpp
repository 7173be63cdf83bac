#include "model/launch.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {
namespace {

void add_flat(const std::vector<Argument>& arguments, std::vector<const Argument*>& flat) {
  for (const Argument& argument : arguments) {
    argument.kind == Argument::Kind::structure ? add_flat(argument.fields, flat) : flat.push_back(&argument);
  }
}

}  // namespace

bool depends_on_sm_count(const std::vector<Launch>& launches) {
  return std::ranges::any_of(launches, [](const Launch& launch) {
    return std::ranges::any_of(launch.grid, [](const std::string& formula) { return contains(formula, "sm_count"); });
  });
}

std::vector<std::size_t> launch_order(const std::vector<Launch>& launches) {
  std::vector<std::size_t> order;
  std::vector<std::size_t> starts;
  for (std::size_t n = 0; n < launches.size(); ++n) {
    starts.push_back(order.size());
    order.push_back(n);
    for (const LaunchLoop& loop : launches[n].loops) {
      const std::vector<std::size_t> body(order.begin() + static_cast<std::ptrdiff_t>(starts[n + 1 - loop.launches]),
                                          order.end());
      for (std::uint64_t round = 1; round < loop.times; ++round) order.insert(order.end(), body.begin(), body.end());
    }
  }
  return order;
}

std::vector<const Argument*> flat_arguments(const Launch& launch) {
  std::vector<const Argument*> flat;
  add_flat(launch.args, flat);
  return flat;
}

std::size_t alignment_of(const std::string& buffer, const std::vector<Launch>& launches) {
  for (const Launch& launch : launches) {
    for (const Argument* argument : flat_arguments(launch)) {
      if (argument->kind == Argument::Kind::texture && argument->text == buffer) return texture_alignment;
    }
  }
  return 256;
}

}  // namespace warpcheck
