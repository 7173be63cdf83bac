#include "kit/acceptance.hpp"

#include <set>

#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck::kit {

fs::path acceptance_cases() { return source_folder() / "harness/tests/fixtures/acceptance/cases"; }

void expect_accepted(const Rows& results, std::string_view where) {
  const auto text = [](const nlohmann::json& result, const char* field) {
    return result[field].is_null() ? "-" : result[field].get<std::string>();
  };
  std::set<std::string> toolkits;
  for (const auto& result : results) toolkits.insert(text(result, "toolkit_version"));

  int rows_checked = 0;
  for (const std::string& line : split(read_file(acceptance_cases().parent_path() / "expected.tsv"), '\n')) {
    const std::vector<std::string> row = split(line, '\t');
    if (row.empty() || row[0] != where) continue;
    const std::string expected = join({row.begin() + 4, row.end()}, "/");
    for (const std::string& toolkit : toolkits) {
      if (row[3] == "-" ? toolkit != "-" : !VersionRange(">=" + replace_all(row[3], "-", ",<=")).covers(toolkit))
        continue;
      std::vector<std::string> verdicts;
      for (const auto& result : results) {
        const bool is_meant = glob_match(row[1], text(result, "case_name")) && text(result, "arch") == row[2];
        if (is_meant && text(result, "toolkit_version") == toolkit) verdicts.push_back(verdict_of(result));
      }
      EXPECT_THAT(verdicts, testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(expected)))
          << line << " with " << toolkit;
      ++rows_checked;
    }
  }
  EXPECT_GT(rows_checked, 0);
}

}  // namespace warpcheck::kit
