#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {

namespace {

std::vector<std::string> captures_in(const std::string& text, const RE2& pattern) {
  std::vector<std::string> captures;
  re2::StringPiece rest(text);
  for (std::string capture; RE2::FindAndConsume(&rest, pattern, &capture);) captures.push_back(capture);
  return captures;
}

std::string text_of_folder(const fs::path& folder) {
  std::string text;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) text += try_read_file(entry.path()).value_or("");
  return text;
}

}  // namespace

TEST(Layers, EachLibraryNamesWhatItIncludesAndUsesOnlyThoseBeforeIt) {
  const Words third_party = captures_in(read_file(source_folder() / "cmake/dependencies.cmake"),
                                        R"((?m)^(?:find_third_party\(|add_library\(third_party::)([\w-]+))");
  const Words declarations =
      captures_in(read_file(source_folder() / "harness/CMakeLists.txt"), R"((?m)^add_folder\(([^)]+)\))");
  ASSERT_GT(declarations.size(), 10U);
  Words before = third_party;
  for (const std::string& declaration : declarations) {
    const Words words = captures_in(declaration, R"(\s*(?:USES\s+|THIRD_PARTY\s+)?(\S+))");
    const std::string text = text_of_folder(source_folder() / "harness/src" / words[0]);
    std::set<std::string> included;
    for (const std::string& folder : captures_in(text, R"re((?m)^#include "((?:history/)?\w+)/)re"))
      included.insert(folder);
    for (const std::string& library : captures_in(text, R"((?m)^#include <([\w-]+)[/.])")) {
      if (std::ranges::count(third_party, library) > 0) included.insert(library);
    }
    included.erase(words[0]);
    included.erase("runtime");
    EXPECT_EQ(included, std::set(words.begin() + 1, words.end())) << words[0];
    EXPECT_THAT(included, testing::IsSubsetOf(before)) << words[0];
    before.push_back(words[0]);
  }
}

// Two types of one name would share their inline functions, and neither the compiler nor the linker says so.
TEST(Layers, NoTwoHeadersDefineTheSameType) {
  std::map<std::string, fs::path> homes;
  for (const auto& entry : fs::recursive_directory_iterator(source_folder() / "harness/src")) {
    if (entry.path().extension() != ".hpp") continue;
    for (const std::string& type : captures_in(read_file(entry), R"((?m)^(?:struct|class|enum class) (\w+) [^;\n]*\{)"))
      EXPECT_EQ(homes.emplace(type, entry).first->second, entry.path()) << type;
  }
  EXPECT_GT(homes.size(), 100);
}

}  // namespace warpcheck::kit
