#include "kit/sandbox.hpp"

namespace warpcheck {
namespace {

TEST(SmallFloats, ConvertAsTheToolkitsHeadersDo) {
  const kit::Sandbox box;
  const fs::path harness = kit::source_folder() / "harness";
  const kit::Outcome build = box.execute({kit::toolkit_folder() / "bin/nvcc", "-std=c++17", "-c", "-I", harness,
                                          harness / "tests/fixtures/input/small_floats.cpp"});
  ASSERT_EQ(build.exit_code, 0) << build;
  ASSERT_EQ(box.execute({"g++", "small_floats.o"}).exit_code, 0);
  EXPECT_EQ(box.execute({box / "a.out"}).output, "0 0 0 0\n");
}

}  // namespace
}  // namespace warpcheck
