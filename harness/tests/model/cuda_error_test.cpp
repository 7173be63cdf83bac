#include "model/cuda_error.hpp"

#include <gtest/gtest.h>

namespace warpcheck {

TEST(CudaErrors, LeakedTensorMemoryIsAKernelsFaultAndARefusedLaunchIsNot) {
  EXPECT_TRUE(is_kernel_fault(cuda_error_named("cudaErrorTensorMemoryLeak").value()));
  EXPECT_FALSE(is_kernel_fault(cuda_error_named("CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE").value()));
}

TEST(CudaErrors, OneThatTheRuntimeLacksHasNoRuntimeName) {
  EXPECT_EQ(cuda_error_named("CUDA_ERROR_KEY_ROTATION"), 916);
  EXPECT_EQ(cuda_error_named("cudaError"), std::nullopt);
}

}  // namespace warpcheck
