#include "suites/namesakes.hpp"

#include <map>
#include <set>

#include "support/utf8.hpp"

namespace warpcheck {

std::vector<std::string> distinct_names(const std::vector<PlacedTest>& tests) {
  std::vector<std::string> names;
  names.reserve(tests.size());
  for (const PlacedTest& test : tests) names.push_back(valid_utf8(test.name));
  for (std::size_t level = 0; !tests.empty() && level < tests[0].places.size(); ++level) {
    std::map<std::string, std::set<std::string_view>> places;
    for (std::size_t n = 0; n < tests.size(); ++n) places[names[n]].insert(tests[n].places[level]);
    for (std::size_t n = 0; n < tests.size(); ++n) {
      const std::string& own = tests[n].places[level];
      if (places[names[n]].size() > 1 && !own.empty()) names[n] += " (" + valid_utf8(own) + ")";
    }
  }
  return names;
}

}  // namespace warpcheck
