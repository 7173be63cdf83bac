#include "lifecycle/artifacts.hpp"

#include <cstring>

#include "kit/sandbox.hpp"

namespace warpcheck::kit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

fs::path only_lane_in(const fs::path& folder) { return fs::directory_iterator(folder)->path(); }

Words names_in(const fs::path& folder) {
  Words names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

int last_int_of(const fs::path& npy) {
  const std::string bytes = read_file(npy);
  int value = 0;
  std::memcpy(&value, &bytes[bytes.size() - sizeof value], sizeof value);
  return value;
}

TEST(Artifacts, KeepTheEvidenceOfEachFailureAndReplayElsewhere) {
  Sandbox sandbox;
  sandbox.use_fake_gpus("9.0");
  for (const char* kernel : {"copy", "wrong", "flaky", "fault", "clobber"}) sandbox.add_copy_case(kernel, kernel);
  sandbox.add_copy_case("known", "wrong", "known: [{why: planted}]");
  sandbox.add_case("broken", "source: 'no C++'");
  sandbox.add_kit_case("checked", R"(buffers: {out: {type: int, count: 8}}
launch: {kernel: fill, block: 8, args: [out, 3]}
expect: {out: {check: "got[i] > 5"}})");
  const Outcome outcome = sandbox.run({"--artifacts", "kept"});
  EXPECT_EQ(outcome.exit_code, 1) << outcome;
  const fs::path kept = sandbox / "kept";
  ASSERT_THAT(names_in(kept), ElementsAre("broken", "checked", "clobber", "fault", "flaky", "wrong"));

  const fs::path wrong = only_lane_in(kept / "wrong");
  EXPECT_THAT(names_in(wrong), ElementsAre("README.txt", "bundle", "compiler.log", "image.cubin", "in.input.npy",
                                           "out.actual.npy", "out.expected.npy"));
  EXPECT_EQ(last_int_of(wrong / "out.expected.npy"), 8);
  EXPECT_EQ(last_int_of(wrong / "out.actual.npy"), 9);
  EXPECT_EQ(last_int_of(only_lane_in(kept / "flaky") / "out.actual.npy"), 9);
  EXPECT_EQ(last_int_of(only_lane_in(kept / "clobber") / "in.actual.npy"), 9);
  EXPECT_EQ(last_int_of(only_lane_in(kept / "checked") / "out.actual.npy"), 3);
  EXPECT_FALSE(fs::exists(only_lane_in(kept / "fault") / "out.actual.npy"));
  EXPECT_THAT(read_file(only_lane_in(kept / "broken") / "compiler.log"), HasSubstr("error"));

  Sandbox elsewhere;
  elsewhere.use_fake_gpus("9.0");
  elsewhere.use_empty_cache();
  elsewhere.environment["PATH"] = "";
  fs::rename(wrong, elsewhere / "failure");
  const Outcome replay = elsewhere.run({"--bundle", "failure/bundle", "--artifacts", "again"});
  EXPECT_EQ(replay.result("wrong")["detail"], outcome.result("wrong")["detail"]) << replay;
  EXPECT_EQ(elsewhere.run({"--bundle", only_lane_in(elsewhere / "again/wrong") / "bundle"}).exit_code, 1);
}

TEST(Artifacts, StayWithinTheirSizeAndSayWhatIsMissing) {
  Sandbox sandbox;
  sandbox.use_fake_gpus("9.0");
  sandbox.add_kit_case("large", R"(buffers: {out: {type: int, count: 1048576}}
launch: {kernel: fill, threads: 1048576, block: 256, args: [out, 3]}
expect: {out: {fill: 4}})");
  const Outcome outcome = sandbox.run({"--artifacts", "kept", "--artifacts-size", "2"});
  EXPECT_THAT(outcome.errors, HasSubstr("1 cut short"));
  const fs::path lane = only_lane_in(sandbox / "kept/large");
  EXPECT_THAT(names_in(lane), ElementsAre("README.txt", "bundle", "compiler.log", "image.cubin"));
  EXPECT_THAT(read_file(lane / "README.txt"), HasSubstr("out.actual.npy: 4,194,432 bytes is beyond --artifacts-size"));

  EXPECT_EQ(sandbox.run({"--artifacts", "warpcheck.yaml/kept"}).exit_code, 2);
  sandbox.write("blocked/large", "a file where the folder should go");
  const Outcome blocked = sandbox.run({"--artifacts", "blocked"});
  EXPECT_EQ(blocked.verdicts(), (Verdicts{{"large", "fail/mismatch"}}));
  EXPECT_THAT(blocked.errors, HasSubstr("could not be kept"));
}

TEST(Artifacts, KeepAnOutputWholeOrItsStartAndEnd) {
  const TempFolder kept;
  const Workload workload{Config()};
  Case command{.program = Program()};
  command.program->command.emplace();
  const Job job{.instance = &command, .built = std::make_shared<BuiltCode>()};
  Artifacts artifacts({kept.path(), 1}, workload);
  const auto keep = [&](const std::string& name, const std::string& output) {
    artifacts.after_result(job, {.case_name = name, .device = "GPU-0", .status = Status::fail, .output = output});
    return only_lane_in(kept / name);
  };
  const fs::path whole = keep("short", "raw \xff bytes");
  EXPECT_EQ(read_file(whole / "output.log"), "raw \xff bytes");
  EXPECT_THAT(read_file(whole / "README.txt"), testing::Not(HasSubstr("raw")));
  const fs::path cut = keep("long", "start" + std::string(1 << 20, '.') + "end");
  const std::string log = read_file(cut / "output.log");
  EXPECT_TRUE(log.starts_with("start") && log.ends_with("end"));
  EXPECT_LT(log.size(), (1 << 20) / 8);
  EXPECT_THAT(read_file(cut / "README.txt"), HasSubstr("output.log: 1,048,584 bytes is beyond --artifacts-size"));
}

}  // namespace
}  // namespace warpcheck::kit
