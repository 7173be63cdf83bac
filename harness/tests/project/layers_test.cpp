#include <re2/re2.h>

#include <algorithm>

#include "kit/sandbox.hpp"

namespace warpcheck {

TEST(Layers, AFolderIncludesOnlyThoseAboveIt) {
  const std::vector<std::string> order{"runtime",   "support", "model", "data", "spec",   "toolchain", "device",
                                       "reference", "history", "plan",  "run",  "report", "cli"};
  const RE2 include(R"re((?m)^#include "(\w+)/)re");
  const fs::path root = kit::source_folder() / "harness/src";
  int includes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_regular_file()) continue;
    const auto own = std::ranges::find(order, entry.path().lexically_relative(root).begin()->string());
    ASSERT_NE(own, order.end()) << entry.path();
    const std::string text = read_file(entry.path());
    re2::StringPiece rest(text);
    for (std::string folder; RE2::FindAndConsume(&rest, include, &folder); ++includes) {
      EXPECT_LE(std::ranges::find(order, folder), own) << entry.path() << " includes " << folder;
    }
  }
  EXPECT_GT(includes, 100);
}

}  // namespace warpcheck
