#include <fmt/format.h>

#include "hunt/bug_list.hpp"
#include "hunt/scalar/random_kernel.hpp"
#include "hunt/shrink.hpp"
#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using testing::HasSubstr;

bool negates_into_an_extreme(const RandomKernel& kernel) {
  return std::ranges::any_of(kernel.values, [&](const KernelValue& value) {
    return value.is_statement() && value.operation->idea == "extreme" &&
           std::ranges::any_of(value.operands, [&](std::size_t n) {
             return kernel.values[n].is_statement() && kernel.values[n].operation->idea == "negate";
           });
  });
}

TEST(Shrinking, EveryFailureOfOneBugEndsInItsTwoStatements) {
  const auto first_failing = [](std::span<const RandomKernel> candidates) {
    const auto found = std::ranges::find_if(candidates, negates_into_an_extreme);
    return found == candidates.end() ? std::nullopt : std::optional<std::size_t>(found - candidates.begin());
  };
  for (std::uint64_t index = 0, met = 0; met < 10; ++index) {
    RandomKernel kernel = generate_kernel(3, index).with_threads(0, hunt_block);
    if (!negates_into_an_extreme(kernel)) continue;
    ++met;
    while (auto simpler = shrunk_once(kernel, first_failing)) kernel = *simpler;
    EXPECT_EQ(kernel.statements(), 2) << code_of(kernel);
    EXPECT_THAT(kernel.shape(), testing::IsSubsetOf({"extreme", "negate", "widen", "narrow"})) << code_of(kernel);
  }
}

TEST(BugList, ACaseExplainsAFailureOnlyWhereItIsKnownToFail) {
  Case old_bug{
      .file_name = "old", .tags = {"shape:extreme+negate"}, .known = {{.when = {.toolkit = {VersionRange("<13.3")}}}}};
  const auto is_new_with = [&](const char* toolkit, const std::set<std::string>& shape, const Evidence& evidence = {}) {
    return BugList({old_bug}, {{.toolkit_version = toolkit}}, {{.version = "13.4"}}, {}).count(shape, evidence) !=
           nullptr;
  };
  EXPECT_FALSE(is_new_with("13.0", {"extreme", "negate", "widen"}));
  EXPECT_TRUE(is_new_with("13.0", {"extreme"}));
  EXPECT_TRUE(is_new_with("13.0", {"build", "extreme", "negate"}));
  EXPECT_TRUE(is_new_with("13.5", {"extreme", "negate"}));
  EXPECT_TRUE(is_new_with("13.0", {"extreme", "negate"}, {{"13.4", true}}));
  EXPECT_FALSE(is_new_with("13.0", {"extreme", "negate"}, {{"13.4", false}}));
  old_bug.tags = {"shape:tensor+wgmma"};
  EXPECT_FALSE(is_new_with("13.0", {"tensor", "wgmma"}));
  EXPECT_TRUE(is_new_with("13.0", {"pending", "tensor", "wgmma"}));
}

const Evidence fixed_since{{"-O1", true}, {"13.0", true}, {"13.5", false}};
const Evidence unfixed{{"-O1", true}, {"13.0", true}, {"13.5", true}};

TEST(BugList, FailuresAreOneBugIfTheyShareAnUnusualOperationAndTheirEvidence) {
  const TempFolder folder;
  BugList bugs({}, {}, {}, folder.path());
  const auto lead_of = [&](const std::vector<std::string>& ideas, const Evidence& evidence) {
    bugs.add(*bugs.count({ideas.begin(), ideas.end()}, evidence), {.shape = join(ideas, "+")});
    const Bug bug = bugs.met().back();
    EXPECT_TRUE(fs::exists(bug.file));
    EXPECT_EQ(bug.file.parent_path(), bug.is_new() ? folder.path() : folder / "variants");
    EXPECT_EQ(std::ranges::count_if(bugs.met(), [&](const Bug& other) { return other.leads(bug); }), !bug.is_new());
    return (bug.is_new() ? bug.file : fs::path(bug.variant_of)).stem();
  };
  EXPECT_EQ(lead_of({"divide", "multiply-24"}, fixed_since), "divide_multiply-24");
  EXPECT_EQ(lead_of({"add", "multiply-24"}, fixed_since), "divide_multiply-24");
  EXPECT_EQ(lead_of({"divide", "multiply-24"}, unfixed), "divide_multiply-24-2");
  EXPECT_EQ(lead_of({"abs", "multiply-24"}, {{"-O1", false}, {"13.0", true}, {"13.5", false}}), "divide_multiply-24");
  EXPECT_EQ(lead_of({"not", "multiply-24"}, {{"-O1", false}, {"13.0", true}}), "not_multiply-24");
  EXPECT_EQ(lead_of({"logic", "multiply-24"}, {{"13.0", true}}), "logic_multiply-24");
  EXPECT_EQ(lead_of({"build", "multiply-24"}, fixed_since), "build_multiply-24");
  EXPECT_EQ(lead_of({"extreme", "negate"}, fixed_since), "extreme_negate");
  EXPECT_EQ(lead_of({"negate", "select"}, fixed_since), "negate_select");
  EXPECT_EQ(lead_of({"negate", "widen"}, fixed_since), "negate_widen");
  EXPECT_EQ(lead_of({"add", "narrow", "not"}, fixed_since), "negate_widen");
  EXPECT_EQ(lead_of({"abs", "widen"}, fixed_since), "abs_widen");
  EXPECT_EQ(lead_of({"distance", "select"}, fixed_since), "abs_widen");
  EXPECT_EQ(lead_of({"tensor", "wgmma"}, unfixed), "tensor_wgmma");
  EXPECT_EQ(lead_of({"mma", "tensor", "wgmma"}, unfixed), "tensor_wgmma");
  EXPECT_EQ(lead_of({"rounds", "tensor", "wgmma"}, {{"-O1", false}, {"13.0", true}, {"13.5", true}}),
            "rounds_tensor_wgmma");
}

TEST(BugList, AFailureThatIsConfirmedBesideItsBugGetsNoFile) {
  const TempFolder folder;
  BugList bugs({}, {}, {}, folder.path());
  Bug& plain = *bugs.count({"packed-choice"}, fixed_since);
  Bug& wrapped = *bugs.count({"logic", "packed-choice"}, fixed_since);
  bugs.add(plain, {.shape = "packed-choice"});
  bugs.add(wrapped, {.shape = "logic+packed-choice"});
  EXPECT_EQ(bugs.count({"logic", "packed-choice"}, fixed_since), nullptr);
  ASSERT_EQ(bugs.met().size(), 1);
  EXPECT_EQ(bugs.met()[0].failures, 3);
  EXPECT_FALSE(fs::exists(folder / "variants"));
}

TEST(BugList, AFamiliarBugDoesNotTakeAFailureThatOutlivesItsFix) {
  const TempFolder folder;
  BugList bugs({}, {}, {}, folder.path());
  for (int n = 0; n < 3; ++n) bugs.count({"multiply-24"}, fixed_since);
  EXPECT_TRUE(bugs.count_if_familiar({"abs", "multiply-24"}, [](const std::string& with) { return with != "13.5"; }));
  EXPECT_FALSE(bugs.count_if_familiar({"abs", "multiply-24"}, [](const std::string&) { return true; }));
}

class Hunting : public testing::Test, protected kit::Sandbox {
 protected:
  // Makes the config's toolkit one whose nvcc runs these lines first for each batch.
  void precede_nvcc_with(std::string_view lines) {
    write("odd/bin/nvcc",
          fmt::format("#!/bin/sh\nfor word; do case $word in *kernels.cu) {} ;; esac; done\nexec '{}' \"$@\"\n", lines,
                      (kit::toolkit_folder() / "bin/nvcc").string()));
    fs::permissions(path() / "odd/bin/nvcc", fs::perms::owner_all);
    configure("toolkits: [odd]");
  }

  kit::Outcome hunt(const char* kernels) const {
    return warpcheck({"hunt", "--seed", "5", "--kernels", kernels, "--only", "scalar", "--arch", "sm_90", "--json"});
  }
};

TEST_F(Hunting, WithNoGpuACompilerCrashIsShrunkWrittenAndThenKnown) {
  std::uint64_t first = 0;
  while (!contains(code_of(generate_kernel(5, first)), " / ")) ++first;
  write("crashing/bin/nvcc", fmt::format(R"sh(#!/bin/sh
case "$*" in *-O0*) ;; *)
  for word; do case $word in *.cu) ! grep -qs ' / ' "$word" || {{ echo Segmentation fault; exit 139; }} ;; esac; done
esac
exec '{}' "$@"
)sh",
                                         (kit::toolkit_folder() / "bin/nvcc").string()));
  fs::permissions(path() / "crashing/bin/nvcc", fs::perms::owner_all);
  configure("toolkits: [crashing]");
  const kit::Outcome outcome = hunt(std::to_string(first + 1).c_str());
  EXPECT_EQ(outcome.exit_code, 1) << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("can only find crashes"));
  ASSERT_EQ(outcome.rows().size(), 1) << outcome;
  EXPECT_EQ(outcome.rows()[0].at("statements"), 1);
  EXPECT_EQ(outcome.rows()[0].at("evidence").at("-O1"), true);
  const kit::Verdicts verdicts = run({outcome.rows()[0].at("case"), "--device", "cpu"}).verdicts({"case_name", "arch"});
  EXPECT_THAT(verdicts, testing::Contains(testing::Pair(testing::EndsWith("optimised] sm_90"), "fail/build")));
  EXPECT_THAT(verdicts, testing::Contains(testing::Pair(testing::EndsWith("control] sm_90"), "built")));

  const kit::Outcome again = hunt(std::to_string(first + 1).c_str());
  EXPECT_EQ(again.exit_code, 0) << again;
  EXPECT_EQ(again.rows().at(0).at("kind"), "known");
}

TEST_F(Hunting, EachTargetIsHuntedInHoweverFewTheKernels) {
  const kit::Words words{"hunt", "--arch", "sm_80", "--arch", "sm_90", "--verbose", "--kernels"};
  const auto hunt_in = [&](const char* kernels) {
    kit::Words all = words;
    all.insert(all.end(), {kernels, "--seed", "5"});
    return warpcheck(all);
  };
  EXPECT_THAT(hunt_in("4").errors, testing::AllOf(HasSubstr("code=sm_80"), HasSubstr("code=sm_90")));
  EXPECT_EQ(hunt_in("1").exit_code, 2);
}

TEST_F(Hunting, WhatWasAskedForAndNotTriedIsNamed) {
  const kit::Outcome unknown = warpcheck({"hunt", "--kernels", "1", "--arch", "sm_90", "--arch", "sm_35"});
  EXPECT_EQ(unknown.exit_code, 3);
  EXPECT_THAT(unknown.errors, HasSubstr("tried no kernel with sm_35"));

  precede_nvcc_with("exec sleep 50");
  const kit::Outcome late = warpcheck({"hunt", "--for", "1s"});
  EXPECT_EQ(late.exit_code, 3);
  EXPECT_THAT(late.errors, HasSubstr("tried no kernel with toolkit"));
}

TEST_F(Hunting, ACrashThatThereWasNoTimeToTraceIsNotForgotten) {
  // The crash comes at once, and the first compile that would trace it stops the hunt.
  precede_nvcc_with(
      R"sh([ "$(grep -c __global__ "$word")" = 2 ] || { kill $PPID; sleep 50; }; echo Segmentation fault; exit 139)sh");
  EXPECT_THAT(hunt("2").errors, HasSubstr("before it had examined 1 more failure"));
}

TEST_F(Hunting, AKernelWithTooFewRegistersIsNeitherABugNorTheEnd) {
  precede_nvcc_with(
      R"sh(! grep -q launch_bounds "$word" || { echo 'Compile with a higher register target'; exit 255; })sh");
  const kit::Outcome outcome = warpcheck({"hunt", "--kernels", "4", "--seed", "5", "--arch", "sm_90"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
}

// The fake GPU runs no generated kernel, so each fails there, with or without optimisation.
TEST_F(Hunting, AFailureWhoseControlFailsTooIsNoFinding) {
  use_fake_gpus("9.0");
  const kit::Outcome outcome = hunt("1");
  EXPECT_EQ(outcome.exit_code, 3) << outcome;
  EXPECT_EQ(outcome.rows().at(0).at("kind"), "unconfirmed");
  EXPECT_TRUE(fs::is_empty(path() / "found"));
}

TEST_F(Hunting, ASickOrMissingGpuIsNeverACleanHunt) {
  EXPECT_EQ(warpcheck({"hunt", "--device", "gpu"}).exit_code, 3);
  use_fake_gpus("9.0:sick");
  EXPECT_EQ(hunt("1").exit_code, 3);
}

}  // namespace
}  // namespace warpcheck
