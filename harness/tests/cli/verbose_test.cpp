#include "kit/sandbox.hpp"

namespace warpcheck::kit {

TEST(Verbose, LogsEachCommandAndWhyTheCacheMissed) {
  using testing::HasSubstr;
  Sandbox box;
  box.use_empty_cache();
  box.write("cases/size.h", "#define SIZE 1");
  box.add_case("a", "source: |\n  #include \"size.h\"\n  __global__ void k(int* out) { *out = SIZE; }\n");
  const auto log = [&] { return box.warpcheck({"build", "--arch", "sm_90", "--json", "--verbose"}).errors; };

  EXPECT_THAT(
      log(),
      testing::AllOf(testing::ContainsRegex("cache miss: the kernels of a for sm_90 with toolkit [0-9.]+: no build"),
                     testing::ContainsRegex("nvcc .*arch=compute_90,code=sm_90"), HasSubstr("exited with 0")));
  EXPECT_THAT(log(), testing::Not(testing::AnyOf(HasSubstr("cache miss"), HasSubstr("code=sm_90"))));
  box.write("cases/size.h", "#define SIZE 2");
  EXPECT_THAT(log(), HasSubstr(": size.h changed"));
  EXPECT_EQ(box.warpcheck({"build", "--arch", "sm_80", "--json"}).errors, "");
}

}  // namespace warpcheck::kit
