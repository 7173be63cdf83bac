#include "kit/sandbox.hpp"

namespace warpcheck {
namespace {

void add_copy_expecting(const kit::Sandbox& sandbox, const std::string& name, const std::string& entry,
                        const std::string& more = "") {
  sandbox.add_kit_case(name,
                       "buffers:\n  y0: {type: int, count: 8, expr: 'i - 4'}\n  out: {type: int, count: 8}\n"
                       "launch: {kernel: copy, block: 8, args: [out, y0]}\nexpect:\n  out: " +
                           entry + "\n" + more);
}

// Puts a script that logs its calls in front of a compiler.
fs::path logged(const kit::Sandbox& sandbox, const std::string& name, const fs::path& compiler) {
  sandbox.write("bin/" + name, "#!/bin/sh\necho " + name + " >>" + (sandbox / "calls").string() + "\nexec " +
                                   compiler.string() + " \"$@\"\n");
  fs::permissions(sandbox / "bin" / name, fs::perms::owner_all);
  return sandbox / "bin" / name;
}

}  // namespace

TEST(References, LargeValuesAreComputedAsTheyAreComparedAndNeverStored) {
  kit::Sandbox sandbox;
  sandbox.use_empty_cache();
  const auto add = [&](const std::string& name, const std::string& expr) {
    sandbox.add_case(name, R"(source: |
  __global__ void count(float* y) { for (int n = 0; n < 1 << 24; ++n) y[n] = n + (n == 9000000) + 2 * (n % 5000000 == 4999999); }
buffers: {y: {type: float, count: 1 << 24}}
launch: {kernel: count, args: [y]}
expect: {y: {ulp: 4, expr: ")" +
                               expr + "\"}}");
  };
  add("near", "i");
  sandbox.add_copy_case("neighbour", "copy", "symbols: {table: {type: int, count: 8, expr: '!getenv(\"HOME\")'}}");
  add("far", "i + 5 * (i == 16000000)");
  add("crashes", "i < 7000000 ? i : (abort(), 0)");
  add("crashes-at-once", "(abort(), 0)");
  for (int round = 0; round < 2; ++round) {
    const kit::Outcome run = sandbox.run({"--device", "cpu", "--arch", "compute_90"});
    std::map<std::string, std::string> said;
    for (const auto& row : run.rows()) {
      if (row.at("device") == "cpu" && row.at("detail").is_string())
        said[row.at("case_name")] = kit::verdict_of(row) + ": " + row.at("detail").get<std::string>();
    }
    EXPECT_EQ(said["near"], "pass: the largest error is 4 ULP, first at y[4999999] (0x004c4b3f)");
    EXPECT_THAT(said["far"], testing::HasSubstr("fail/mismatch: y: 1 of 16,777,216 elements differs"));
    EXPECT_THAT(said["crashes"], testing::ContainsRegex("^error/reference.*expect.y.expr died of SIGABRT"));
    EXPECT_THAT(said["crashes-at-once"], testing::StartsWith("error/reference"));
  }
  for (const auto& entry : fs::recursive_directory_iterator(sandbox.environment.at("WARPCHECK_CACHE").value()))
    EXPECT_LT(entry.is_regular_file() ? entry.file_size() : 0, 8 << 20) << entry.path();
}

TEST(References, AToleranceThatAnIdleKernelWouldMeetIsAnError) {
  kit::Sandbox sandbox;
  sandbox.use_fake_gpus("9.0");
  add_copy_expecting(sandbox, "zeros", "{expr: 'y0[i]', abs: 4}");
  add_copy_expecting(sandbox, "zeros-where-it-counts", "{expr: 'y0[i]', abs: 1, where: 'abs(y0[i]) < 2'}");
  add_copy_expecting(sandbox, "meant", "{fill: 0, abs: 4}");
  add_copy_expecting(sandbox, "tight", "{expr: 'y0[i]', abs: 3}");
  add_copy_expecting(sandbox, "initial", "{expr: 'y0[i]'}\n  y0: {expr: 'y0[i] + (i == 0)', nmse: 0.1}");
  const kit::Outcome run = sandbox.run();
  EXPECT_EQ(run.verdicts(), (kit::Verdicts{{"zeros", "error/reference"},
                                           {"zeros-where-it-counts", "error/reference"},
                                           {"meant", "pass"},
                                           {"tight", "pass"},
                                           {"initial", "error/reference"}}));
  EXPECT_THAT(run.result("zeros").at("detail"), testing::HasSubstr("`abs: 0.04`"));
}

TEST(References, ASymbolsOwnInitialiserMustNotMeetItsTolerance) {
  kit::Sandbox sandbox;
  sandbox.add_case("idle", R"(source: "__device__ float sum = 100; __global__ void idle() {}"
symbols: {sum: {type: float, count: 1}}
launch: {kernel: idle}
expect: {sum: {fill: 100.5, abs: 1}}
)");
  EXPECT_EQ(sandbox.run({"--device", "cpu"}).verdicts({"device"}).at("cpu"), "error/reference");
}

TEST(References, RunIsRefusedASymbolWhoseInitialiserItCannotSee) {
  kit::Sandbox sandbox;
  sandbox.add_case("total", R"-(params: {start: [0, 100]}
source: |
  __device__ int total[1] = {$start};
  __global__ void add() { total[0] = 5; }
reference: {source: "void add_on_cpu(int* total) { *total += 5; }", run: "add_on_cpu(total)"}
symbols: {total: {type: int, count: 1}}
launch: {kernel: add}
expect: {total: {}}
)-");
  kit::Rows rows = sandbox.run({"--device", "cpu"}).rows();
  std::erase_if(rows, [](const nlohmann::json& row) { return row.at("device").is_null(); });
  ASSERT_EQ(rows.size(), 2);
  for (const nlohmann::json& row : rows)
    EXPECT_EQ(kit::verdict_of(row), row.at("case_name") == "total[start=0]" ? "pass" : "error/reference");
}

TEST(References, OnesFaultHarmsNoOther) {
  kit::Sandbox sandbox;
  sandbox.use_fake_gpus("9.0");
  add_copy_expecting(sandbox, "float-abs", "{expr: 'y0[i] + 2 * abs(-2.5f) - 5'}");
  add_copy_expecting(sandbox, "past-the-end", "{expr: 'y0[i + 1]'}");
  add_copy_expecting(sandbox, "exits", "{code: 'exit(0);'}");
  add_copy_expecting(sandbox, "hangs", "{code: 'for (volatile bool on = true; on;) {}'}", "timeout: 0.1\n");
  add_copy_expecting(sandbox, "nowhere", "{fill: 77, where: 'i > 8'}");
  const kit::Outcome run = sandbox.run();
  EXPECT_EQ(run.verdicts(), (kit::Verdicts{{"float-abs", "pass"},
                                           {"past-the-end", "error/reference"},
                                           {"exits", "error/reference"},
                                           {"hangs", "error/reference"},
                                           {"nowhere", "error/reference"}}))
      << run;
  EXPECT_THAT(run.result("past-the-end")["detail"], testing::HasSubstr("outside its data"));
}

TEST(References, AMacroStaysInItsCase) {
  kit::Sandbox sandbox;
  sandbox.use_fake_gpus("9.0");
  // Whichever came second in a shared library would see the other's macro.
  add_copy_expecting(
      sandbox, "own",
      R"({code: "#ifndef SHIFT\n#define SHIFT $n\n#endif\nfor (int k = 0; k < 8; ++k) self[k] = k - SHIFT;"})",
      "params: {n: [4, 5]}\n");
  EXPECT_EQ(sandbox.run().verdicts(), (kit::Verdicts{{"own[n=4]", "pass"}, {"own[n=5]", "fail/mismatch"}}));
}

TEST(References, AreNotRebuiltUntilTheirOwnCodeChanges) {
  kit::Sandbox sandbox;
  sandbox.use_fake_gpus("9.0 9.0");
  sandbox.use_empty_cache();
  sandbox.configure("toolkits: [" + logged(sandbox, "nvcc", kit::toolkit_folder() / "bin/nvcc").string() + "]");
  sandbox.environment["CXX"] = logged(sandbox, "c++", find_program("g++").value());
  sandbox.write("cases/ours.hpp", "inline int ours(int x) { return x; }\n");
  add_copy_expecting(sandbox, "own", "{expr: 'ours(y0[i])'}", "reference: {files: [ours.hpp]}\n");
  ASSERT_EQ(sandbox.run().exit_code, 0);
  fs::remove(sandbox / "calls");
  EXPECT_EQ(sandbox.run().exit_code, 0);
  EXPECT_FALSE(fs::exists(sandbox / "calls"));

  sandbox.write("cases/ours.hpp", "inline int ours(int x) { return -x; }\n");
  EXPECT_EQ(sandbox.run().exit_code, 1);
  EXPECT_EQ(read_file(sandbox / "calls"), "c++\n");
}

TEST(BuildOnly, LimitsNeedAKernelWithinThem) {
  const kit::Sandbox sandbox;
  sandbox.add_kit_case("within", "limits: {registers: 64, spill_bytes: 0}");
  sandbox.add_kit_case("above", "limits: {registers: 2}");
  sandbox.add_case("no-kernel", "source: template <int> __global__ void unused() {}\nlimits: {registers: 64}");
  EXPECT_EQ(sandbox.warpcheck({"build", "--json", "--arch", "sm_90"}).verdicts(),
            (kit::Verdicts{{"within", "pass"}, {"above", "fail/resources"}, {"no-kernel", "fail/arguments"}}));
}

TEST(BuildOnly, IsASkipWhereThereIsNoToolkit) {
  const kit::Sandbox sandbox;
  sandbox.configure("toolkits: ['1.1']");
  sandbox.add_kit_case("unbuilt", "limits: {registers: 64}");
  EXPECT_EQ(sandbox.run({"--device", "cpu"}).verdicts(), (kit::Verdicts{{"unbuilt", "skip/requires"}}));
}

TEST(Limits, ARunIsIncompleteUnlessSomeLaneChecksThem) {
  kit::Sandbox sandbox;
  sandbox.use_fake_gpus("9.0");
  sandbox.add_copy_case("lean", "copy", "limits: {spill_bytes: 0}");
  sandbox.add_copy_case("slim", "copy", "limits: {registers: 64}");
  const kit::Outcome as_ptx = sandbox.run({"--arch", "sm_80+compute_80"});
  EXPECT_EQ(as_ptx.exit_code, 3);
  EXPECT_THAT(as_ptx.errors, testing::HasSubstr("no lane can check the `limits` of lean;"));
  EXPECT_THAT(as_ptx.result("lean")["detail"], testing::HasSubstr("not checked"));
  EXPECT_EQ(sandbox.run({"--arch", "compute_80", "--arch", "sm_90"}).exit_code, 0);
  EXPECT_EQ(sandbox.run({"slim", "--arch", "compute_80", "--device", "cpu"}).exit_code, 3);
}

TEST(Terminal, TheGridLeavesOutNoResult) {
  kit::Sandbox sandbox;
  sandbox.use_fake_gpus("9.0");
  for (const char* kernel : {"copy", "wrong", "flaky"}) sandbox.add_copy_case(kernel, kernel);
  sandbox.add_copy_case("known", "wrong", "known: [{why: planted}]");
  EXPECT_THAT(sandbox.warpcheck({"run"}).output, testing::HasSubstr("   1 fail, 1 flaky, 1 pass, 1 xfail\n"));
}

TEST(Terminal, EndsAFailureWithACommandThatRepeatsIt) {
  kit::Sandbox sandbox;
  sandbox.use_fake_gpus("9.0");
  add_copy_expecting(sandbox, "it's wrong", "{fill: $n}", "params: {n: [7, 8]}\n");
  fs::rename(sandbox / "cases", sandbox / "elsewhere");
  const std::string text = sandbox.warpcheck({"run", "elsewhere"}).output;
  EXPECT_THAT(text, testing::HasSubstr("first: out[0] is -4 (0xfffffffc), expected 7 (0x00000007)"));
  EXPECT_THAT(text, testing::Not(testing::HasSubstr("\x1b")));
  const std::size_t at = text.find("$ warpcheck");
  ASSERT_NE(at, std::string::npos) << text;
  const std::string command =
      (kit::build_folder() / "warpcheck").string() + text.substr(at + 11, text.find('\n', at) - at - 11) + " --json";
  EXPECT_EQ(sandbox.execute({"sh", "-c", command}).verdicts(), (kit::Verdicts{{"it's wrong[n=7]", "fail/mismatch"}}));
}

}  // namespace warpcheck
