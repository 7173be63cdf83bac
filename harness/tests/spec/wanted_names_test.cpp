#include "spec/wanted_names.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

namespace warpcheck {
namespace {

TEST(WantedNames, TheIndexFindsWhatAskingEachNameWould) {
  const std::vector<std::string> names{
      "a",           "a/",     "a/b", "a/b//", "a/bc",     "a/b[n=1]",   "a/b[n=1]::S.T",
      "a/b[n=x::y]", "a/b::S", "a/*", "*c",    "a/b[n=?]", "a/b[n=1/2]", ""};
  const WantedNames index(names);
  for (const std::string& instance : names) {
    std::set<std::string> expected;
    std::ranges::copy_if(names, std::inserter(expected, expected.end()),
                         [&](const std::string& name) { return name_chooses(name, instance); });
    const std::vector<std::string> found = index.choosing(instance);
    EXPECT_EQ(std::set(found.begin(), found.end()), expected) << instance;
  }
  EXPECT_THAT(index.choosing("a/b[n=2]"), testing::UnorderedElementsAre("a", "a/", "a/b", "a/b//", "a/*", "a/b[n=?]"));
}

}  // namespace
}  // namespace warpcheck
