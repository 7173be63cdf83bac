#include "triage/diagnosis.hpp"

#include <gmock/gmock.h>

#include "model/cuda_error.hpp"
#include "triage/host_sanitizer.hpp"

namespace warpcheck {
namespace {

using enum Experiment;
using enum Answer;
using testing::HasSubstr;

// A steady mismatch that is wrong however it is compiled, and that no sanitizer objects to.
class Diagnosing : public testing::Test {
 protected:
  Diagnosing() {
    for (const char* run : {"1", "2"}) set(again, run, wrong);
    for (const char* level : {"-O0", "-O1", "-O2", "-O3"}) set(ptxas_level, level, wrong);
    set(gpu_sanitizer, "racecheck", right);
    set(cpu_sanitizer, "UBSan", right);
    set(cpu_run, "", right);
    set(no_fusing, "--fmad=false", wrong);
    set(device_debug, "-G", wrong);
  }

  Trial& set(Experiment experiment, const std::string& setting, Answer answer) {
    for (Trial& trial : trials) {
      if (trial.experiment == experiment && trial.setting == setting) return trial = {experiment, "", setting, answer};
    }
    return trials.emplace_back(experiment, "", setting, answer);
  }
  Diagnosis diagnosis() const { return diagnose(failure, trials); }
  Culprit culprit() const { return diagnosis().culprit; }

  Result failure{.case_name = "bugs/max3",
                 .toolkit_version = "12.8.93",
                 .arch = "sm_90",
                 .device = "GPU-1",
                 .device_name = "H100",
                 .driver = "580.178.04",
                 .status = Status::fail,
                 .cause = Cause::mismatch};
  std::vector<Trial> trials;
};

TEST_F(Diagnosing, NamesTheOptimiserAndTheToolkitsAroundIt) {
  set(ptxas_level, "-O0", right);
  set(toolkit, "12.10.1", right);
  set(toolkit, "12.9.86", wrong);
  set(toolkit, "12.6.85", wrong);
  set(toolkit, "12.5.1", unclear);
  set(toolkit, "12.4.131", right);
  set(toolkit, "12.0.76", wrong);
  EXPECT_EQ(diagnosis().summary,
            "ptxas optimiser: right at -O0, wrong from -O1; 12.4.131 good, 12.6.85 bad; 12.9.86 bad, 12.10.1 good");
  EXPECT_EQ(diagnosis().workaround, "add -Xptxas -O0 to nvcc's flags, or use toolkit 12.10.1");
  EXPECT_EQ(diagnosis().caveat, "");
  EXPECT_THAT(known_entry_for(failure, trials, diagnosis()),
              HasSubstr("toolkit: \">=12.6, <=12.9\"\n    arch: \"sm_90\""));
}

TEST_F(Diagnosing, OffersTheHighestLevelThatIsRight) {
  set(ptxas_level, "-O0", right);
  set(ptxas_level, "-O2", right);
  EXPECT_EQ(diagnosis().summary, "ptxas optimiser: right at -O0, -O2, wrong at -O1, -O3");
  EXPECT_THAT(diagnosis().workaround, HasSubstr("-O2"));
}

TEST_F(Diagnosing, BlamesNoCompilerForACaseAtFault) {
  set(ptxas_level, "-O0", right);
  set(toolkit, "12.4.131", right);
  const std::vector<Trial> sound = trials;
  for (const Trial& fault : {Trial{gpu_sanitizer, "", "racecheck", wrong}, Trial{cpu_sanitizer, "", "UBSan", wrong},
                             Trial{no_fusing, "", "--fmad=false", right}}) {
    trials = sound;
    set(fault.experiment, fault.setting, fault.answer);
    EXPECT_EQ(culprit(), Culprit::the_case) << fault.setting;
    EXPECT_THAT(diagnosis().summary, HasSubstr(fault.setting));
  }
}

TEST_F(Diagnosing, DoesNotHoldASymptomOfWrongCodeAgainstTheCase) {
  set(gpu_sanitizer, "memcheck", unclear);
  set(ptxas_level, "-O0", right);
  EXPECT_EQ(culprit(), Culprit::ptxas_optimiser);
}

TEST_F(Diagnosing, SaysWhatNoSanitizerHasRuledOut) {
  set(ptxas_level, "-O0", right);
  set(gpu_sanitizer, "racecheck", not_tried);
  EXPECT_EQ(diagnosis().caveat, "no sanitizer has ruled out a race in the case");
}

TEST_F(Diagnosing, TrustsNoLuckyRunOfAnUnsteadyCase) {
  set(ptxas_level, "-O0", right);
  set(again, "1", wrong).output_hash = "a";
  set(again, "2", wrong).output_hash = "b";
  EXPECT_EQ(culprit(), Culprit::unknown) << "a bad card gives other values on each run too";
  set(again, "2", right);
  EXPECT_EQ(culprit(), Culprit::unsteady);
  set(again, "1", right);
  EXPECT_EQ(culprit(), Culprit::none);
  EXPECT_EQ(known_entry_for(failure, trials, diagnosis()), "");
  failure.status = Status::flaky;
  EXPECT_EQ(culprit(), Culprit::unsteady);
}

TEST_F(Diagnosing, BlamesACardOnlyIfEveryOtherOfItsKindIsRight) {
  set(other_model, "GPU-4", right);
  EXPECT_THAT(diagnosis().summary, HasSubstr("unknown: this card or its model"));
  set(same_model, "GPU-2", wrong);
  EXPECT_EQ(culprit(), Culprit::gpu_model);
  set(same_model, "GPU-2", right);
  EXPECT_EQ(culprit(), Culprit::card);
  set(same_model, "GPU-3", wrong);
  set(ptxas_level, "-O0", right);
  EXPECT_EQ(culprit(), Culprit::unknown) << "the same code is right on one of them";
}

TEST_F(Diagnosing, BlamesNoCardForACaseThatIsSeldomWrong) {
  set(same_model, "GPU-2", right);
  for (const char* run : {"3", "4", "5"}) set(again, run, right);
  EXPECT_EQ(culprit(), Culprit::unsteady);
  set(again, "3", unsteady);
  EXPECT_EQ(culprit(), Culprit::card);
}

// A bad card or driver can give each of these answers for a sound case.
TEST_F(Diagnosing, BlamesNeitherCaseNorCompilerForCodeThatHasBeenRight) {
  const std::vector<Trial> plain = trials;
  for (const Trial& sign : {Trial{gpu_sanitizer, "", "memcheck", wrong}, Trial{no_fusing, "", "--fmad=false", right},
                            Trial{cpu_run, "", "", wrong}, Trial{target, "", "sm_90a", right},
                            Trial{ptxas_level, "", "-O0", right}, Trial{toolkit, "", "12.4.131", right}}) {
    for (const auto& [experiment, setting, verdict] :
         {std::tuple(same_code, "580.178.04", Culprit::unknown), std::tuple(same_model, "GPU-2", Culprit::card),
          std::tuple(driver, "575.57.08", Culprit::driver)}) {
      trials = plain;
      set(sign.experiment, sign.setting, sign.answer);
      ASSERT_NE(culprit(), verdict);
      set(experiment, setting, right);
      EXPECT_EQ(culprit(), verdict) << name_of(sign.experiment) << " and " << name_of(experiment);
    }
  }
}

TEST_F(Diagnosing, BlamesANewDriverOnlyIfTwoCardsFailUnderIt) {
  set(same_code, "575.57.08", right);
  EXPECT_THAT(diagnosis().summary, HasSubstr("the driver or the card"));
  EXPECT_THAT(diagnosis().next_steps, testing::Contains("run it under driver 575.57.08"));
  EXPECT_EQ(known_entry_for(failure, trials, diagnosis()), "");
  set(same_model, "GPU-2", wrong);
  EXPECT_EQ(culprit(), Culprit::unknown) << "a project's packages may have changed too";
  failure.code_hash = "0123";
  EXPECT_EQ(culprit(), Culprit::driver);
}

TEST_F(Diagnosing, LaysNoFaultOfAHeaderOnTheCase) {
  const std::vector<Trial> plain = trials;
  set(gpu_sanitizer, "memcheck", wrong).detail = "Invalid read\n at void cub::ScanKernel<int>()+0x90 in scan.cuh:7";
  EXPECT_EQ(culprit(), Culprit::unknown);
  set(toolkit, "12.9.86", right);
  set(good_ptx, "12.9.86", right);
  set(good_headers, "12.9.86", unclear);
  set(bad_headers, "12.9.86", wrong).names = {"<cub/cub.cuh>"};
  EXPECT_THAT(diagnosis().summary, HasSubstr("the toolkit's library header <cub/cub.cuh>"));

  trials = plain;
  set(target, "sm_80", right);
  EXPECT_EQ(culprit(), Culprit::unknown) << "a header takes another path for each target";
  failure.symptoms = {.cuda_error = cuda_error::failed_assert};
  set(gpu_sanitizer, "memcheck", wrong);
  EXPECT_EQ(culprit(), Culprit::unknown) << "the sanitizer only repeats the assert";

  failure.cause = Cause::build;
  failure.detail = "/cuda/include/cccl/cuda/std/__atomic/ptx.h(12): error: class has no member \"x\"";
  trials = {{again, "", "", wrong}};
  EXPECT_EQ(culprit(), Culprit::unknown);
  failure.detail = "src/cuda/scan.cu(12): error: class has no member \"x\"";
  EXPECT_EQ(culprit(), Culprit::the_case);
}

TEST_F(Diagnosing, BlamesNoHeaderThatAnotherCompilerGetsRight) {
  set(toolkit, "12.9.86", right);
  set(good_headers, "12.9.86", right);
  EXPECT_EQ(culprit(), Culprit::library);
  set(bad_headers, "12.9.86", right);
  EXPECT_EQ(culprit(), Culprit::toolkit);
}

TEST_F(Diagnosing, BlamesTheCaseForItsLaunchButNotForItsLimits) {
  failure.cause = Cause::resources;
  EXPECT_EQ(culprit(), Culprit::the_case);
  set(no_limits, "", right);
  EXPECT_EQ(culprit(), Culprit::unknown);
}

TEST_F(Diagnosing, BlamesAnEarlierTestOnlyForAFailureThatComesEachTime) {
  trials = {{again, "", "", right}, {after_tests, "", "", wrong}};
  set(after_needed, "1", wrong).names = {"a"};
  EXPECT_EQ(culprit(), Culprit::earlier_test);
  EXPECT_EQ(known_entry_for(failure, trials, diagnosis()), "");
  set(after_needed, "2", right);
  EXPECT_EQ(culprit(), Culprit::unsteady);
}

TEST_F(Diagnosing, TellsTheFrontEndFromTheAssembler) {
  set(toolkit, "12.6.85", right);
  EXPECT_EQ(culprit(), Culprit::toolkit);
  set(good_ptx, "12.6.85", wrong);
  EXPECT_EQ(culprit(), Culprit::ptxas);
  set(good_ptx, "12.6.85", right);
  EXPECT_EQ(culprit(), Culprit::front_end);
  // The new PTX is sound if any assembler makes right code of it.
  set(good_ptxas, "12.6.85", right);
  EXPECT_EQ(culprit(), Culprit::ptxas);
}

TEST_F(Diagnosing, BlamesTheDriverForALaneThatItCompiles) {
  set(machine_code, "sm_90", right);
  EXPECT_EQ(culprit(), Culprit::jit);
  EXPECT_EQ(diagnosis().workaround, "build for sm_90");
  failure.cause = Cause::cuda_error;
  failure.symptoms = {.cuda_error = cuda_error::unsupported_ptx_version};
  EXPECT_EQ(culprit(), Culprit::driver);
}

TEST_F(Diagnosing, TellsACompilersCrashFromAMistakeInTheSource) {
  failure.cause = Cause::build;
  failure.symptoms = {};
  trials = {{again, "", "", wrong}, {ptx_only, "", "", wrong}};
  EXPECT_EQ(culprit(), Culprit::the_case);
  failure.symptoms = {.compiler_crashed = true};
  EXPECT_EQ(culprit(), Culprit::front_end);
  set(ptx_only, "", right);
  EXPECT_EQ(culprit(), Culprit::ptxas);
}

TEST_F(Diagnosing, ConvictsNobodyByElimination) {
  EXPECT_EQ(culprit(), Culprit::unknown);
  EXPECT_THAT(diagnosis().next_steps,
              testing::IsSupersetOf({HasSubstr("another H100"), HasSubstr("another driver"), HasSubstr("toolkit")}));
  set(cpu_run, "", wrong);
  EXPECT_EQ(culprit(), Culprit::the_case);
  trials = {{again, "", "", not_tried}};
  EXPECT_EQ(culprit(), Culprit::unknown);
}

TEST_F(Diagnosing, NarrowsAKnownEntryToTheInstance) {
  failure.case_name = "integer/pairs[op=Max<A,B>,n=1]::Suite.Test";
  failure.test = "Suite.Test";
  set(same_model, "GPU-2", right);
  set(toolkit, "12.8.61", right);
  set(driver, "590.48.01", right);
  EXPECT_THAT(known_entry_for(failure, trials, diagnosis()), HasSubstr(R"(device: "GPU-1"
    driver: "580"
    toolkit: ">=12.8.93, <=12.8"
    arch: "sm_90"
    params: {op: "Max<A,B>", n: "1"}
    test: "Suite.Test")"));
}

TEST_F(Diagnosing, GivesTheDriversAroundABadJit) {
  set(machine_code, "sm_90", not_tried);
  set(driver, "575.57.08", right);
  set(driver, "590.48.01", wrong);
  set(driver, "595.45.04", right);
  EXPECT_EQ(culprit(), Culprit::jit);
  EXPECT_THAT(diagnosis().summary,
              HasSubstr("driver 575.57.08 good, 580.178.04 bad; driver 590.48.01 bad, 595.45.04 good"));
  EXPECT_THAT(known_entry_for(failure, trials, diagnosis()), HasSubstr(R"(driver: ">=580, <=590")"));
}

TEST_F(Diagnosing, BlamesTheCaseForItsTargetItsFlagsAndItsLaunch) {
  const auto expect_advice = [&](const char* words) {
    EXPECT_EQ(culprit(), Culprit::the_case) << words;
    EXPECT_THAT(diagnosis().summary + diagnosis().workaround, HasSubstr(words));
  };
  failure.symptoms = {.cuda_error = cuda_error::launch_failed};
  set(target, "sm_90a", right);
  expect_advice("it traps for sm_90 however it is compiled, and is right for sm_90a");
  set(ptxas_level, "-O0", right);
  EXPECT_EQ(culprit(), Culprit::ptxas_optimiser);
  set(no_fast_math, "", right);
  expect_advice("without -ftz");
  set(eager_loading, "", right);
  expect_advice("lazy loading");
  failure.symptoms = {.lacks_launch_bounds = true};
  expect_advice("__launch_bounds__");
  failure.symptoms = {.cuda_error = cuda_error::no_binary_for_gpu};
  expect_advice("it is built for sm_90");
  set(machine_code, "sm_90", wrong);
  EXPECT_EQ(culprit(), Culprit::unknown) << "a library lacks the code";
}

TEST(Findings, AnotherKindOfFailureIsNoEvidence) {
  const auto failing = [](Cause cause) { return Result{.status = Status::fail, .cause = cause}; };
  EXPECT_EQ(answer_in(failing(Cause::cuda_error), failing(Cause::mismatch)), wrong);
  EXPECT_EQ(answer_in(failing(Cause::timeout), failing(Cause::mismatch)), unclear);
  EXPECT_EQ(answer_in(failing(Cause::build), failing(Cause::mismatch)), unclear);
  EXPECT_EQ(answer_in({.status = Status::built}, failing(Cause::mismatch)), not_tried);
  EXPECT_EQ(answer_in({.status = Status::built}, failing(Cause::build)), right);
  const Result crash{.status = Status::fail, .cause = Cause::build, .symptoms = {.compiler_crashed = true}};
  const Result refusal{.status = Status::fail, .cause = Cause::build};
  EXPECT_EQ(answer_in(crash, crash), wrong);
  EXPECT_EQ(answer_in(refusal, crash), unclear);
}

TEST(Variants, DropOnlyTheLevelFromTheOptionsOfPtxas) {
  Variant variant;
  variant.instance.sources.flags = {"-O2", "-Xptxas", "-O3", "--ptxas-options=-v,--opt-level=1", "-Xptxas=-O2", "-DN"};
  EXPECT_THAT(variant.without_ptxas_level().instance.sources.flags,
              testing::ElementsAre("-O2", "-Xptxas", "-v", "-DN"));
}

TEST(Findings, OverflowInTheStandInHeadersIsNotTheCases) {
  EXPECT_EQ(undefined_behaviour_in("/tmp/x/runtime/cpu/packed.hpp:9:3: runtime error: signed integer overflow\n"), "");
  EXPECT_EQ(undefined_behaviour_in("a.yaml:3:9: runtime error: signed integer overflow\n"),
            "a.yaml:3:9: signed integer overflow");
}

}  // namespace
}  // namespace warpcheck
