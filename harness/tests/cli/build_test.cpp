// What a build must find, however a user's files and toolkit are laid out.
#include <gmock/gmock.h>

#include "kit/sandbox.hpp"

namespace warpcheck {
namespace {

class Building : public testing::Test {
 protected:
  kit::Outcome build(kit::Words words = {"--arch", "sm_90"}) const {
    words.insert(words.begin(), {"build", "--json"});
    return box.warpcheck(words);
  }

  void write_script(const fs::path& name, const std::string& body) const {
    box.write(name, "#!/bin/sh\n" + body + "\n");
    fs::permissions(box / name, fs::perms::owner_all);
  }

  kit::Sandbox box;
};

}  // namespace

TEST_F(Building, ACasesOwnFilesComeFirstAndHideNoStandardHeader) {
  box.write("cases/image.cu", "#include <cfloat>\ntemplate <int N> __global__ void put(int* out) { *out = N; }");
  box.write("cases/include/image.cu", "#error another file of that name");
  box.write("cases/cfloat", "#error no header");
  box.add_case("own", R"(files: [image.cu]
flags: [-Iinclude]
buffers: {out: {type: int, count: 1}}
launch: {kernel: put<3>, args: [out]}
expect: {out: {fill: 3}})");
  const kit::Outcome outcome = build();
  EXPECT_EQ(outcome.verdicts(), (kit::Verdicts{{"own", "built"}})) << outcome;
}

TEST_F(Building, AVariableIsFoundInANamespaceOrAnotherFile) {
  box.write("cases/gain.cu",
            "__constant__ int gain; namespace a { __device__ int bias, twin; } namespace b { __device__ int twin; }");
  box.add_case("symbol", R"(params: {name: [gain, bias, twin]}
source: "extern __constant__ int gain; __global__ void put(int* out) { *out = gain; }"
files: [gain.cu]
symbols:
  $name: {type: int, values: [3]}
buffers: {out: {type: int, count: 1}}
launch: {kernel: put, args: [out]}
expect: {out: {fill: 3}})");
  const kit::Outcome outcome = build({"--arch", "compute_80"});
  EXPECT_EQ(outcome.verdicts(), (kit::Verdicts{{"symbol[name=gain]", "built"},
                                               {"symbol[name=bias]", "built"},
                                               {"symbol[name=twin]", "fail/arguments"}}))
      << outcome;
}

TEST_F(Building, PathsInALinkedFolderStartWhereItReallyIs) {
  box.write("real/topic/linked.yaml", "files: [../shared.cu]");
  box.write("real/shared.cu", "#error the real one");
  box.write("cases/shared.cu", "");
  fs::create_directory_symlink("../real/topic", box / "cases/link");
  const nlohmann::json before = build().result("link/linked");
  EXPECT_THAT(before["detail"], testing::HasSubstr("the real one"));
  box.write("real/shared.cu", "#error changed");
  EXPECT_NE(build().result("link/linked")["case_hash"], before["case_hash"]);
  EXPECT_THAT(box.warpcheck({"build", "--arch", "sm_90"}).output, testing::HasSubstr(" link/linked --"));
}

TEST_F(Building, ATemporaryFolderThatNvccCannotUseIsNoFailureOfTheCase) {
  box.add_case("empty", "source: // never built");
  make_folders(box / "a,b");
  box.environment["TMPDIR"] = box / "a,b";
  const nlohmann::json result = build().result("empty");
  EXPECT_EQ(kit::verdict_of(result), "error/host");
  EXPECT_THAT(result["detail"], testing::HasSubstr("set TMPDIR"));
}

TEST_F(Building, ANamedGpuThatIsMissingIsAGap) {
  box.use_fake_gpus("9.0");
  box.add_copy_case("good");
  EXPECT_EQ(build({"--device", "0"}).exit_code, 0);
  EXPECT_EQ(build({"--device", "0", "--device", "7"}).exit_code, 3);
}

TEST_F(Building, AToolkitReplacedBehindAWrapperHasItsNewVersion) {
  const std::string real = (kit::toolkit_folder() / "bin/nvcc").string();
  const auto install = [&](const std::string& version) {
    write_script("cuda/nvcc", real + " \"$@\" 2>&1 | sed 's|_HERE_=.*|_HERE_=" + (box / "cuda").string() +
                                  "|; s|, V[0-9.]*|, V" + version + "|'");
  };
  write_script("wrapper/nvcc", "exec " + (box / "cuda/nvcc").string() + " \"$@\"");
  box.configure("toolkits: [./wrapper/nvcc]");
  for (const char* version : {"12.4.1", "12.6.85"}) {
    install(version);
    EXPECT_EQ(box.warpcheck({"doctor", "--json"}).rows().at(0)["toolkit_version"], version);
  }
}

}  // namespace warpcheck
