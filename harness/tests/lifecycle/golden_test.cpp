#include <fmt/format.h>

#include "kit/sandbox.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class GoldenFiles : public testing::Test, protected Sandbox {
 protected:
  GoldenFiles() { use_fake_gpus("9.0 9.0"); }

  void add(std::string_view kernel, int value, std::string_view tolerance = "") const {
    add_kit_case(
        "c",
        fmt::format("buffers: {{out: {{type: int, count: 8}}, in: {{type: int, count: 8, fill: {}}}}}\n"
                    "launch: {{kernel: {}, block: 8, args: [out, in]}}\nexpect: {{out: {{golden: out.npy, {}}}}}\n",
                    value, kernel, tolerance));
  }
  Outcome update() const { return warpcheck({"run", "--update-golden"}); }
  bool is_written() const { return fs::exists(path() / "cases/out.npy"); }
};

TEST_F(GoldenFiles, AreWrittenByARunThatIsNoPassAndThenJudge) {
  add("copy", 7);
  const Outcome missing = warpcheck({"run"});
  EXPECT_EQ(missing.exit_code, 3);
  EXPECT_THAT(missing.output, HasSubstr("--update-golden"));

  const Outcome first = update();
  EXPECT_EQ(first.exit_code, 3);
  EXPECT_THAT(first.text(), HasSubstr("it is new, with 8 elements"));
  EXPECT_THAT(sql("SELECT * FROM results WHERE status = 'pass'"), testing::IsEmpty());
  EXPECT_EQ(run().exit_code, 0);
  EXPECT_EQ(update().exit_code, 0);

  add("copy", 9);
  EXPECT_EQ(run().exit_code, 1);
  EXPECT_THAT(update().text(), HasSubstr("8 of 8 elements changed, by up to abs 2"));
  EXPECT_EQ(warpcheck({"build", "--arch", "sm_90", "--bundle", "bundle"}).exit_code, 0);
  fs::remove_all(path() / "cases");
  EXPECT_EQ(run({"--bundle", "bundle"}).exit_code, 0);
}

TEST_F(GoldenFiles, DoNotTurnToNanUnnoticed) {
  const auto update_to = [&](std::string_view bits) {
    add_case("c", fmt::format(
                      R"(source: "__global__ void fill(float* y, int bits) {{ y[threadIdx.x] = __int_as_float(bits); }}"
buffers: {{y: {{type: float, count: 4}}}}
launch: {{kernel: fill, block: 4, args: [y, {}]}}
expect: {{y: {{golden: out.npy}}}}
)",
                      bits));
    return update().text();
  };
  EXPECT_THAT(update_to("0x3f800000"), HasSubstr("it is new, with 4 elements;"));
  const std::string ones = read_file(path() / "cases/out.npy");
  for (const char* bits : {"0x7fc00000", "0x7f800000"}) {
    EXPECT_THAT(update_to(bits), HasSubstr("4 numbers of cases/out.npy would turn to NaN or infinity"));
    EXPECT_EQ(read_file(path() / "cases/out.npy"), ones);
  }
  fs::remove(path() / "cases/out.npy");
  EXPECT_THAT(update_to("0x7fc00000"), HasSubstr("holds 4 values that are NaN or infinite"));
}

TEST_F(GoldenFiles, AreNotWrittenIfLanesDisagreeOrAnythingFails) {
  add("skip_last", 7);
  EXPECT_NE(update().exit_code, 0);
  EXPECT_FALSE(is_written());

  add("copy", 7);
  add_copy_case("other", "wrong");
  EXPECT_EQ(update().exit_code, 1);
  EXPECT_FALSE(is_written());

  fs::remove(path() / "cases/other.yaml");
  use_fake_gpus("9.0 9.0:wrong");
  EXPECT_THAT(update().errors, HasSubstr("No golden file was written"));
  EXPECT_FALSE(is_written());

  add("copy", 7, "abs: 1");
  EXPECT_EQ(update().exit_code, 3);
  EXPECT_TRUE(is_written());
}

}  // namespace
}  // namespace warpcheck::kit
