#include <fmt/format.h>

#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

// The fake driver miscomputes in an image that has this variable.
constexpr std::string_view miscompilable_case = R"(params: {n: [8]}
source: |
  #ifdef MISCOMPILE
  __device__ int miscompiled;
  #endif
  __global__ void copy(int* out, const int* in) { out[threadIdx.x] = in[threadIdx.x]; }
buffers:
  in: {type: int, count: $n, fill: 7}
  out: {type: int, count: $n}
launch: {kernel: copy, block: $n, args: [out, in]}
expect:
  out: {fill: 7}
)";

class Triage : public testing::Test, protected Sandbox {
 protected:
  Triage() {
    environment["WARPCHECK_TOOLKITS"] = (path() / "none").string();
    environment["WARPCHECK_SANITIZER"] = "missing";
  }

  // A later release than the real one, whose nvcc first goes through these branches of a `case` on its arguments.
  void use_bad_toolkit(std::string_view branches) {
    write("bad/nvcc", fmt::format(R"(#!/bin/sh
case "$*" in
  --version) echo 'Cuda compilation tools, V99.1.5'; exit ;;
  --help|*--dryrun*) ;;
  {}
esac
exec {} "$@"
)",
                                  branches, shell_quote((toolkit_folder() / "bin/nvcc").string())));
    fs::permissions(path() / "bad/nvcc", fs::perms::owner_all);
    configure("toolkits: [./bad]");
  }

  nlohmann::json triage(Words arguments) {
    arguments.insert(arguments.begin(), {"triage", "--json"});
    last = warpcheck(arguments);
    EXPECT_EQ(last.exit_code, 0) << last;
    return last.rows().empty() ? nlohmann::json() : last.rows().back();
  }

  // Those of the last triage, by setting.
  Verdicts findings(std::string_view experiment) const {
    Verdicts found;
    for (const auto& row : last.rows()) {
      if (row.value("experiment", "") == experiment)
        found[row["setting"].is_null() ? "" : row["setting"]] = row["finding"];
    }
    return found;
  }

  Outcome last;
};

TEST_F(Triage, LaysAMiscompileOnTheOptimiserAndItsKnownEntryFits) {
  use_fake_gpus("9.0");
  use_bad_toolkit(R"(*-O0*|*' -G '*|*code=compute*) ;; *) set -- -DMISCOMPILE "$@" ;;)");
  add_case("copy", miscompilable_case);
  environment["WARPCHECK_SANITIZER"] = (source_folder() / "harness/tests/fixtures/programs/compute-sanitizer").string();
  ASSERT_EQ(run().exit_code, 1);

  const auto verdict = triage({"copy"});
  EXPECT_FALSE(last.rows()[0]["run"].is_null()) << "the lane comes from the history";
  EXPECT_EQ(verdict["culprit"], "ptxas_optimiser") << last;
  EXPECT_THAT(verdict["summary"].get<std::string>(), HasSubstr("right at -O0, wrong from -O1"));
  EXPECT_EQ(verdict["first_bad"], "99.1.5");
  EXPECT_FALSE(verdict["last_good"].is_null());
  EXPECT_EQ(findings("gpu_sanitizer").size(), 4);
  EXPECT_TRUE(verdict["caveat"].is_null()) << last;
  EXPECT_EQ(sql("SELECT * FROM results").size(), 1) << "experiments stay out of the history";

  add_case("copy", std::string(miscompilable_case) + verdict["known"].get<std::string>());
  EXPECT_EQ(run().verdicts(), (Verdicts{{"copy[n=8]", "xfail/mismatch"}}));
  EXPECT_THAT(warpcheck({"triage", "copy"}).output, HasSubstr("Verdict: ptxas optimiser"));

  environment["FAKE_SANITIZER_FINDS"] = "Error: Race reported between Write access and Read access";
  EXPECT_EQ(triage({"copy"})["culprit"], "case") << last;
}

TEST_F(Triage, CrossesToolkitsToFindTheFrontEnd) {
  use_fake_gpus("9.0");
  use_bad_toolkit(R"(*) set -- -DMISCOMPILE "$@" ;;)");
  add_case("copy", miscompilable_case);
  const auto verdict = triage({"copy"});
  EXPECT_EQ(verdict["culprit"], "front_end") << last;
  EXPECT_EQ(findings("good_ptxas").begin()->second, "wrong") << last;
  EXPECT_THAT(verdict["not_tried"].dump(), HasSubstr("compute-sanitizer"));
  EXPECT_FALSE(fs::exists(path() / "warpcheck.db"));
}

TEST_F(Triage, FindsOneBadCardAndHeedsTheFlags) {
  use_fake_gpus("9.0 9.0:wrong");
  add_case("copy", miscompilable_case);
  const auto verdict = triage({"copy"});
  EXPECT_EQ(verdict["culprit"], "card") << last;
  EXPECT_THAT(verdict["known"].get<std::string>(), HasSubstr(fake_uuid(1)));
  EXPECT_EQ(triage({"copy", "--device", "0"})["culprit"], "none") << last;
  EXPECT_EQ(warpcheck({"triage", "copy", "--device", "7"}).exit_code, 3);
  EXPECT_EQ(warpcheck({"triage", "cpoy"}).exit_code, 2);

  ASSERT_EQ(run().exit_code, 1);
  use_fake_gpus("9.0 9.0");
  EXPECT_THAT(triage({"copy"})["summary"].get<std::string>(), HasSubstr("not reproduced"));
}

TEST_F(Triage, AsksTheHistoryAboutTheOnlyCard) {
  add_case("copy", miscompilable_case);
  use_fake_gpus("9.0 9.0");
  ASSERT_EQ(run({"--run-id", "good"}).exit_code, 0);
  use_fake_gpus("9.0:wrong");
  ASSERT_EQ(run().exit_code, 1);
  const auto verdict = triage({"copy"});
  EXPECT_EQ(verdict["culprit"], "unknown") << "the other card's pass is older than the failure\n" << last;
  EXPECT_THAT(verdict["summary"].get<std::string>(), HasSubstr("passed on this card and driver in run good"));
  EXPECT_THAT(verdict["next_steps"].dump(), HasSubstr("run it on another Fake GPU 90"));

  use_fake_gpus("9.0:wrong 9.0");
  ASSERT_EQ(run().exit_code, 1);
  use_fake_gpus("9.0:wrong");
  EXPECT_EQ(triage({"copy"})["culprit"], "card") << last;
}

TEST_F(Triage, ExchangesHeadersToFindABugInCccl) {
  use_fake_gpus("9.0");
  // Both toolkits are the real one with a CCCL of its own, which is one header. To save time they refuse the
  // builds that do not matter here.
  for (const auto& [version, header] : {std::pair("98.1.5", ""), {"99.1.5", "#define MISCOMPILE\n"}}) {
    const fs::path home = path() / "toolkits" / version;
    write(home / "include/cuda/std/planted", header);
    write(home / "bin/nvcc",
          fmt::format(R"(#!/bin/sh
case "$*" in
  --version) echo 'Cuda compilation tools, V{0}' ;;
  *--dryrun*) {1} "$@" 2>&1 | sed 's|^#$ INCLUDES=|&"-I{2}" |' ;;
  *-Xptxas\ -O*|*--fmad*|*' -G '*) exit 1 ;;
  *) exec {1} "$@" -I{2} ;;
esac
)",
                      version, (toolkit_folder() / "bin/nvcc").native(), (home / "include").native()));
    fs::permissions(home / "bin/nvcc", fs::perms::owner_all);
  }
  configure("toolkits: [toolkits/98.1.5, toolkits/99.1.5]");
  add_case("copy", replace_all(std::string(miscompilable_case), "  #ifdef", "  #include <cuda/std/planted>\n  #ifdef"));
  const auto verdict = triage({"copy"});
  EXPECT_EQ(verdict["culprit"], "library") << last;
  EXPECT_THAT(verdict["summary"].get<std::string>(), HasSubstr("header <cuda/std/planted>"));
  EXPECT_EQ(findings("good_headers"), (Verdicts{{"98.1.5", "right"}}));
  EXPECT_EQ(findings("bad_headers"), (Verdicts{{"98.1.5", "wrong"}}));
}

TEST_F(Triage, RebuildsNoProjectForWhatTheHistoryHasRuledOut) {
  use_fake_gpus("9.0");
  use_empty_cache();
  const TempFolder elsewhere;
  environment["FAKE_STATE"] = elsewhere.path();
  environment["BUILDS"] = elsewhere / "builds";
  // Each build leaves a line, and only the first two take the time to compile.
  write("cases/kernel.cu", "__global__ void kernel() {}");
  add_case("project", R"(program:
  build: echo >>"$BUILDS" && test $(wc -l <"$BUILDS") -le 2 && $CUDACXX $CUDAFLAGS -c "$WARPCHECK_CASE_DIR/kernel.cu"
  command: test ! -e broken)");
  ASSERT_EQ(run({"--revision", "a"}).exit_code, 0);
  write("broken", "");
  ASSERT_EQ(run({"--revision", "b"}).exit_code, 1);
  const auto verdict = triage({"project"});
  EXPECT_EQ(verdict["culprit"], "unknown") << last;
  EXPECT_THAT(verdict["next_steps"].dump(), HasSubstr("warpcheck bisect project"));
  EXPECT_EQ(read_file(elsewhere / "builds").size(), 2) << last;
  triage({"project", "--all"});
  EXPECT_GT(read_file(elsewhere / "builds").size(), 2) << last;
}

TEST_F(Triage, NamesTheStageThatCrashesWithNoGpu) {
  use_bad_toolkit(R"(*-O0*|*code=compute*) ;; *) echo 'Segmentation fault'; exit 139 ;;)");
  add_case("crash", "source: '__global__ void nothing() {}'");
  EXPECT_EQ(triage({"crash", "--arch", "sm_90"})["culprit"], "ptxas_optimiser") << last;

  ASSERT_EQ(warpcheck({"repro", "crash", "--arch", "sm_90", "-o", "out"}).exit_code, 0);
  EXPECT_THAT(read_file(path() / "out/README.md"),
              testing::AllOf(HasSubstr("Segmentation fault"), HasSubstr("99.1.5")));
  environment["NVCC"] = (path() / "bad/nvcc").string();
  EXPECT_EQ(execute({"out/run.sh"}).exit_code, 1);
  EXPECT_EQ(execute({"out/run.sh", "-Xptxas", "-O0"}).exit_code, 0);
}

TEST_F(Triage, FindsUndefinedBehaviourAndStrayReadsOnTheCpu) {
  add_case("faults", R"(params: {kernel: [overflow, stray]}
source: |
  __global__ void overflow(int* out, const int* in) { *out = *in + 1 > *in; }
  __global__ void stray(int* out, const int* in) { __syncthreads(); *out = in[1]; }
buffers:
  in: {type: int, values: [2147483647]}
  out: {type: int, count: 1}
launch: {kernel: $kernel, args: [out, in]}
expect:
  out: {values: [5]}
)");
#ifndef __SANITIZE_ADDRESS__  // beside GCC's AddressSanitizer, UBSan writes no log file
  EXPECT_THAT(triage({"faults[kernel=overflow]"})["evidence"].dump(),
              testing::ContainsRegex("faults.yaml:3:.*signed integer overflow"));
  EXPECT_EQ(findings("cpu_sanitizer"), (Verdicts{{"AddressSanitizer", "right"}, {"UBSan", "wrong"}})) << last;
#endif
  EXPECT_EQ(triage({"faults[kernel=stray]"})["evidence"], "faults.yaml:4: READ of size 4 past the end of a buffer")
      << last;
}

TEST_F(Triage, SpendsAtMostThreeTimeoutsOnACompilerThatNeverEnds) {
  use_bad_toolkit("*-Xcicc*) ;;\n  *) echo >>" + shell_quote((path() / "hangs").native()) + "; exec sleep 600 ;;");
  configure("toolkits: [./bad]\nbuild_timeout: 6");
  add_case("a", "source: '__global__ void k() {}'\narchs: [sm_90]");
  const nlohmann::json verdict = triage({"a"});
  EXPECT_THAT(verdict["summary"].get<std::string>(), testing::HasSubstr("front end: it does not end"));
  EXPECT_THAT(verdict["workaround"].get<std::string>(), testing::HasSubstr("-Xcicc -O1"));
  EXPECT_LE(read_file(path() / "hangs").size(), 3);
}

}  // namespace
}  // namespace warpcheck::kit
