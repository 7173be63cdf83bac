#include "kit/sandbox.hpp"

namespace warpcheck {
namespace {

using testing::HasSubstr;

TEST(Check, ReportsEveryFileAndExitsWithTwo) {
  const kit::Sandbox box;
  box.add_case("good", "source: k\nparams: {n: [1, 2]}\n");
  EXPECT_EQ(box.warpcheck({"check"}).output, "No mistakes in 1 case (2 instances).\n");
  box.add_case("a", "source: k\ntimout: 3\n");
  box.add_case("b", "source: k\nsource: k\n");
  const kit::Outcome outcome = box.warpcheck({"check", "--json"});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_EQ(outcome.output, "");
  EXPECT_EQ(outcome.errors,
            "cases/a.yaml:2:1: unknown key 'timout'; did you mean 'timeout'?\n"
            "cases/b.yaml:2:1: duplicate key 'source'; the first is on line 1\n");
}

TEST(List, PrintsTheChosenInstances) {
  const kit::Sandbox box;
  box.add_case("a", "source: k\nparams: {n: [1, 2]}\ntags: size-$n\n");
  box.add_case("b", "source: k\nprogram: {}\n");
  EXPECT_EQ(box.warpcheck({"list"}).output, "a[n=1]\na[n=2]\nb\n");
  EXPECT_EQ(box.warpcheck({"list", "--tag", "size-2"}).output, "a[n=2]\n");
  EXPECT_EQ(box.warpcheck({"list", "b", "--json"}).result("b").at("kind"), "program");
}

TEST(Config, IsFoundFromASubfolderButNotFromAnotherCheckout) {
  kit::Sandbox box;
  box.use_fake_gpus("9.0");
  box.add_copy_case("deep/one");
  const auto in = [&](const std::string& folder, const kit::Words& words) {
    return box.execute({"env", "-C", folder, kit::build_folder() / "warpcheck", words[0], words[1]});
  };
  EXPECT_EQ(in("cases/deep", {"run", "--json"}).verdicts(), (kit::Verdicts{{"deep/one", "pass"}}));
  EXPECT_TRUE(fs::exists(box / "warpcheck.db"));
  EXPECT_FALSE(fs::exists(box / "cases/deep/warpcheck.db"));
  make_folders(box / "other/.git");
  EXPECT_EQ(in("other", {"list", "--json"}).exit_code, 2);
}

TEST(Revision, IsMarkedWhenATrackedFileIsEdited) {
  kit::Sandbox box;
  box.use_fake_gpus("9.0");
  box.add_copy_case("one");
  const std::string commit =
      box.execute({"sh", "-c",
                   "git init -q; git add cases; git -c user.name=a -c user.email=a commit -qm a; git rev-parse HEAD"})
          .output.substr(0, 40);
  EXPECT_EQ(box.run().result("one")["revision"], commit);
  box.add_copy_case("one", "copy", "timeout: 9");
  EXPECT_EQ(box.run().result("one")["revision"], commit + "-dirty");
}

TEST(Doctor, ComplainsOfAToolkitThatCannotCompile) {
  kit::Sandbox box;
  EXPECT_EQ(box.warpcheck({"doctor"}).exit_code, 0);
  box.environment["NVCC_APPEND_FLAGS"] = "-include absent.h";
  const kit::Outcome outcome = box.warpcheck({"doctor"});
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.output, testing::HasSubstr("cannot compile an empty kernel"));
}

TEST(Init, OverwritesNothing) {
  const kit::Sandbox box;
  box.add_case("saxpy", "source: mine\n");
  const std::string config = read_file(box / "warpcheck.yaml");
  EXPECT_THAT(box.warpcheck({"init"}).output, HasSubstr("Kept  cases/saxpy.yaml"));
  EXPECT_EQ(read_file(box / "cases/saxpy.yaml"), "source: mine\n");
  EXPECT_EQ(read_file(box / "warpcheck.yaml"), config);
}

TEST(Init, NamesAFileForAcceptAndKeepsTheHistoryOutOfGit) {
  kit::Sandbox box;
  fs::remove(box / "warpcheck.yaml");
  box.write(".gitignore", "build");
  ASSERT_EQ(box.warpcheck({"init"}).exit_code, 0);
  EXPECT_EQ(read_file(box / ".gitignore"), "build\n/warpcheck.db*\n");
  box.use_fake_gpus("9.0");
  box.add_case("red", "program: {command: 'false'}");
  fs::remove(box / "cases/saxpy.yaml");
  EXPECT_EQ(box.run().exit_code, 1);
  EXPECT_EQ(box.warpcheck({"accept", "--why", "reported"}).exit_code, 0);
  EXPECT_EQ(box.run().exit_code, 0);
}

TEST(Help, HasNoneOfTheParsersNotation) {
  EXPECT_THAT(kit::Sandbox().warpcheck({"run", "--help"}).output,
              testing::AllOf(HasSubstr("--sanitize memcheck|racecheck"),
                             testing::Not(testing::ContainsRegex("Excludes|Needs:|INT|[{]"))));
}

TEST(Init, SuggestsJitOnlyToAProjectThatCompilesAsItRuns) {
  for (const std::string file : {"src/kernels.py", ".venv/kernels.py"}) {
    const kit::Sandbox box;
    box.write("tests/test_a.py", "def test_a(): pass\n");
    box.write(file, "import triton.language as tl\n");
    ASSERT_EQ(box.warpcheck({"init"}).exit_code, 0);
    EXPECT_EQ(read_file(box / "cases/pytest.yaml").ends_with("  # jit: true\n"), file.starts_with("src"));
  }
}

class Drafting : public testing::Test {
 protected:
  Drafting() {
    box.write("my src/kernels.cu", read_file(kit::source_folder() / "harness/tests/fixtures/input/kernels.cu"));
    box.write("include/settings.h", "#define BIAS 1\n");
  }

  std::string draft(const std::string& name) const { return read_file(box / "cases/kernels" / (name + ".yaml")); }

  kit::Sandbox box;
};

TEST_F(Drafting, FollowsEachSignature) {
  const kit::Outcome outcome = box.warpcheck({"init", "my src/kernels.cu", "--", "-Iinclude"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_THAT(outcome.text(), HasSubstr("For a template that the file does not instantiate"));
  EXPECT_EQ(box.warpcheck({"check"}).text(), "No mistakes in 7 cases (7 instances).\n");
  EXPECT_THAT(draft("saxpy"), HasSubstr("flags: [-I../../include]\nbuffers:\n  x: {type: float, count: 1000"));
  EXPECT_THAT(draft("saxpy"), HasSubstr("    - 1000  # n\n    - 1.5  # a\n    - x\n    - y\n"));
  EXPECT_THAT(draft("saxpy"), testing::EndsWith("expect:\n  y: {rel: 1e-4, abs: 1e-5}\n"));
  EXPECT_THAT(draft("image-transpose"), HasSubstr("threads: [32, 32]\n  block: [4, 4]"));
  EXPECT_THAT(draft("plot"), HasSubstr("threads: 1024"));
  EXPECT_THAT(draft("shift"), HasSubstr("points: {type: float, count: 4000"));
  EXPECT_THAT(draft("shift"), HasSubstr("{float: [1.5, 1.5]}  # by\n    - {unsigned: 1000}  # n"));
}

TEST_F(Drafting, DraftsModernArgumentsThatFitTheirKernels) {
  box.write("kernels.cu", R"(#include <cuda.h>
#include <cuda_fp16.h>
#define WIDTH 32
struct Block { half scale; signed char values[WIDTH]; };
__device__ float* scratch() { extern __shared__ float space[]; return space; }
__global__ void pack(Block* blocks) { blocks[threadIdx.x].values[3] = 1; }
__global__ void stage(float* y) { y[0] = scratch()[0] = 1; }
void stage_cpu(float* y) { y[0] = 1; }
__global__ void batch(const float* const* x, float* y) { if (threadIdx.x == 0) y[blockIdx.x] = x[blockIdx.x][5]; }
__global__ void sample(cudaTextureObject_t t, float* y) { *y = tex3D<float4>(t, 0, 0, 0).w; }
__global__ void load(const __grid_constant__ CUtensorMap map, float* y) {}
)");
  EXPECT_THAT(box.warpcheck({"init", "kernels.cu"}).output, HasSubstr("--update-golden"));
  EXPECT_THAT(draft("pack"),
              testing::AllOf(HasSubstr("values: {type: signed char, count: 32"), testing::Not(HasSubstr("shared:"))));
  EXPECT_THAT(draft("stage"), testing::AllOf(HasSubstr("shared:"), HasSubstr("stage_cpu(...)")));
  EXPECT_THAT(draft("sample"), testing::AllOf(HasSubstr("count: [32, 32, 32, 4]"), HasSubstr("golden: sample.y.npy")));
  EXPECT_THAT(draft("load"), HasSubstr("{tensor_map: map, box:"));
  const kit::Outcome built = box.warpcheck({"build", "--arch", "sm_90"});
  EXPECT_THAT(built.output, HasSubstr("5 built in")) << built;
}

TEST_F(Drafting, InstantiatesANamedTemplate) {
  box.configure("flags: -Iinclude");
  EXPECT_EQ(box.warpcheck({"init", "my src/kernels.cu", "--kernel", "scale<double>"}).exit_code, 0);
  EXPECT_THAT(draft("scale-double-2"), HasSubstr("values: {type: double"));
}

TEST_F(Drafting, SaysWhyItCannot) {
  const kit::Outcome outcome = box.warpcheck({"init", "my src/kernels.cu"});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("settings.h"));
  EXPECT_THAT(box.warpcheck({"init", "my src/kernels.cu", "--kernel", "saxby", "--", "-Iinclude"}).errors,
              HasSubstr("did you mean 'saxpy'?"));
  EXPECT_FALSE(fs::exists(box / "cases/kernels"));
}

}  // namespace
}  // namespace warpcheck
