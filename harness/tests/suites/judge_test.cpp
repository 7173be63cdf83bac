#include "suites/judge.hpp"

#include "suites/lane.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class Judge : public LaneTest {
 protected:
  std::string judged(const Verdict& own, const DriverLog& log, std::string_view test = "a") {
    return words_of(Attempt::of(with_driver_log(own, log, lane_, test)));
  }

  const Verdict pass_ = Verdict::pass();
  const Verdict failure_ = Verdict::failed(Cause::mismatch, "wrong");
  const Verdict skip_ = Verdict::skipped(Cause::requirement, "");
  const DriverLog fault_ = log_of_call(700, "cuCtxSynchronize");
  const DriverLog refused_launch_ = log_of_call(1, "cuLaunchKernel");
  const DriverLog refused_query_ = log_of_call(1, "cuDeviceGetAttribute");
  const DriverLog refused_memory_ = log_of_call(2, "cuMemAlloc_v2");
};

TEST_F(Judge, AProjectsTestFailsOnlyForALostKernel) {
  for (const DriverLog& log : {fault_, refused_launch_, log_of_call(209, "cuLibraryGetModule")})
    EXPECT_EQ(judged(pass_, log), "fail/cuda_error");
  EXPECT_EQ(judged(pass_, refused_query_), "pass");
  EXPECT_THAT(with_driver_log(pass_, refused_query_, lane_).detail, HasSubstr("cuDeviceGetAttribute"));
  EXPECT_EQ(judged(pass_, refused_memory_), "pass");
  EXPECT_EQ(judged(failure_, refused_memory_), "fail/mismatch");
  EXPECT_THAT(with_driver_log(failure_, refused_memory_, lane_).detail, HasSubstr("too little free memory"));
  EXPECT_EQ(judged(pass_, log_of_call(46, "cuDevicePrimaryCtxRetain")), "error/host");

  program().counts_every_call = true;
  EXPECT_EQ(judged(pass_, refused_query_), "fail/cuda_error");
  EXPECT_EQ(judged(pass_, refused_memory_), "error/host");
}

TEST_F(Judge, ALibrarysProbeIsNoLostKernel) {
  DriverLog log = log_of_call(209, "cuLibraryGetKernel");
  EXPECT_THAT(with_driver_log(pass_, log, lane_).detail, HasSubstr("no code for this GPU"));
  log.read_line("[warpcheck][CUDA][I] probe nccl");
  EXPECT_EQ(judged(pass_, log), "pass");
  log.read_line("[CUDA][E] Returning 209 (CUDA_ERROR_X) from cuLibraryGetKernel");
  EXPECT_EQ(judged(pass_, log), "fail/cuda_error");
}

TEST_F(Judge, ATestMaySkipAfterARefusalButNotAfterAFault) {
  EXPECT_EQ(judged(skip_, refused_launch_), "skip/requires");
  EXPECT_EQ(judged(skip_, fault_), "fail/cuda_error");
}

TEST_F(Judge, ErrorsAreAllowedByTest) {
  program().allowed_cuda_errors = {{{"death*"}, {}}, {{"a"}, {1}}};
  EXPECT_EQ(judged(pass_, fault_, "death[1]"), "pass");
  EXPECT_EQ(judged(pass_, refused_launch_, "a"), "pass");
  EXPECT_EQ(judged(pass_, fault_, "a"), "fail/cuda_error");
  EXPECT_EQ(judged(pass_, refused_launch_, "b"), "fail/cuda_error");
  EXPECT_EQ(judged(pass_, fault_, ""), "fail/cuda_error");
}

TEST_F(Judge, AnotherGpuOrDriverEarnsNoVerdict) {
  const auto using_ = [&](const std::string& fact) {
    DriverLog log;
    log.read_line("[warpcheck][CUDA][I] " + fact);
    return judged(pass_, log);
  };
  for (const char* release : {"580.65", "595.45.04"}) write_file(folder_ / fmt::format("libcuda.so.{}", release), "");
  EXPECT_EQ(using_("gpu 01ab"), "pass");
  EXPECT_EQ(using_("gpu 02ab"), "error/host");
  EXPECT_EQ(using_("driver " + (folder_ / "libcuda.so.580.65").string()), "pass");
  EXPECT_EQ(using_("driver " + (folder_ / "libcuda.so.595.45.04").string()), "error/host");
  EXPECT_EQ(using_("error 710"), "fail/cuda_error");
}

}  // namespace
}  // namespace warpcheck::kit
