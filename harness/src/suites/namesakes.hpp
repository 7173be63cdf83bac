#pragma once

#include <string>
#include <vector>

namespace warpcheck {

struct PlacedTest {
  std::string name;
  std::vector<std::string> places;  // such as its suite and its file; each test has as many, the steadiest first
};

// Returns the tests' names. To those that share one, each place in which they differ is added: "empty input (gemm)".
std::vector<std::string> distinct_names(const std::vector<PlacedTest>& tests);

// Returns the place of the nth test among those that only their order tells apart. The first keeps its name.
inline std::string place_in_order(int nth) { return nth > 1 ? std::to_string(nth) : ""; }

}  // namespace warpcheck
