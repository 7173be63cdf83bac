#include "kit/wrong_kernels.hpp"

#include "support/text.hpp"

namespace warpcheck::kit {

Rows expect_wrong_kernels_caught(const Sandbox& sandbox, const std::string& device) {
  struct Answer {
    std::string cases;
    std::string verdict;
    std::string evidence;
  };
  // The first glob that matches counts.
  const std::vector<Answer> answers{{"leak*", "pass", ""},
                                    {"stray-access*at=0]", "pass", ""},
                                    {"stray-access*load,at=-*", "fail/overrun", "before the start of x (256 elements)"},
                                    {"stray-access*load*", "fail/overrun", "past the end of x (256 elements)"},
                                    {"stray-access*at=-*", "fail/overrun", "before the start of y (256 elements)"},
                                    {"stray-access*", "fail/overrun", "past the end of y (256 elements)"},
                                    {"stray-maximum*", "fail/overrun", "reads past the end of x (100 elements)"},
                                    {"excused*overrun*", "fail/unwritten", "y[1]"},
                                    {"excused*", "fail/overrun", "past the end of y"},
                                    {"swap", "fail/overrun", "first at x[10]"},
                                    {"structs*past*", "fail/overrun", "past the end of x (3 elements)"},
                                    {"structs*", "fail/mismatch", "depends on the padding in x"},
                                    {"unset*workspace*", "fail/mismatch", "depends on what bytes held before"},
                                    {"unset*output*", "fail/mismatch", "depends on what y held before"},
                                    {"*", "fail/mismatch", "depends on shared, local or heap memory"}};
  fs::copy(source_folder() / "harness/tests/fixtures/wrong-kernels", sandbox / "cases");
  const Outcome outcome = sandbox.run({"--device", device});
  std::size_t executed = 0;
  for (const nlohmann::json& row : outcome.rows()) {
    if (row.at("device").is_null()) continue;
    ++executed;
    const std::string name = row.at("case_name");
#ifdef __SANITIZE_ADDRESS__  // The sanitizer's malloc cannot be told what to leave in a block.
    if (device == "cpu" && contains(name, "memory=heap")) continue;
#endif
    const Answer& answer =
        *std::ranges::find_if(answers, [&](const Answer& each) { return glob_match(each.cases, name); });
    EXPECT_EQ(verdict_of(row), answer.verdict) << row;
    EXPECT_THAT(row.at("detail").dump(), testing::HasSubstr(answer.evidence)) << name;
    EXPECT_EQ(row.at("attempts"), answer.verdict == "pass" ? 1 : 2) << name;
  }
  EXPECT_EQ(executed, 37) << outcome;
  return outcome.rows();
}

}  // namespace warpcheck::kit
