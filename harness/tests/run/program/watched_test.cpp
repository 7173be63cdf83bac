// What warpcheck sees from inside a test's process, and what it keeps of a suite that is stopped.
#include <csignal>
#include <thread>

#include "run/program/stage.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class WatchedSuites : public ProgramTest {
 protected:
  void add_pytest(std::string_view tests, std::string_view flags = "", std::string_view keys = "") const {
    write("test_a.py",
          fmt::format("import ctypes, os, time\nlaunch = ctypes.CDLL('libcuda.so.1').fake_launch\n{}", tests));
    add_case("t", fmt::format("program: {{command: /usr/bin/python3 -m pytest {}, reports: junit, {}}}", flags, keys));
  }
};

TEST_F(WatchedSuites, AFaultAfterATestHasReturnedIsItsOwn) {
  const std::string tests = "def test_before(): launch(0)\ndef test_faults(): launch(1)\ndef test_later(): launch(0)";
  Verdicts expected{{"t::test_a.test_before", "pass"},
                    {"t::test_a.test_faults", "fail/cuda_error"},
                    {"t::test_a.test_later", "pass"}};
  for (const char* flags : {"", "-n 1"}) {
    add_pytest(tests, flags);
    EXPECT_EQ(run().verdicts(), expected) << flags;
  }
  add_pytest(tests, "", "allow_cuda_errors: [{test: '*faults', errors: [cudaErrorIllegalAddress]}]");
  expected["t::test_a.test_faults"] = "pass";
  EXPECT_EQ(run().verdicts(), expected);

  add_pytest("launch(1)\n" + tests);
  EXPECT_EQ(run().verdicts(), (Verdicts{{"t", "fail/cuda_error"}}));

  add_tests("g", "Late.*");
  EXPECT_EQ(run({"g"}).verdicts(), (Verdicts{{"g::Late.Faults", "fail/cuda_error"}, {"g::Late.Passes", "pass"}}));
}

TEST_F(WatchedSuites, AFaultIsNotLostWithItsContextOrItsProcess) {
  add_pytest(R"(
import multiprocessing
def reset(faults):
    launch(faults)
    ctypes.CDLL(os.environ['CUDA_INJECTION64_PATH']).InitializeInjection()
    assert ctypes.CDLL('libcuda.so.1').cuDevicePrimaryCtxReset_v2(0) == 0
def in_a_child(faults):
    child = multiprocessing.get_context('fork').Process(target=launch, args=[faults])
    child.start()
    child.join()
    assert child.exitcode == 0
def test_sound_child(): in_a_child(0)
def test_faulty_child(): in_a_child(1)
def test_sound_reset(): reset(0)
def test_faulty_reset(): reset(1)
)");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"t::test_a.test_sound_child", "pass"},
                                        {"t::test_a.test_faulty_child", "fail/cuda_error"},
                                        {"t::test_a.test_sound_reset", "pass"},
                                        {"t::test_a.test_faulty_reset", "fail/cuda_error"}}));
}

TEST_F(WatchedSuites, ATestThatTakesAnotherGpuPassesOnlyOnThatOne) {
  use_fake_gpus("9.0 9.0");
  add_pytest("os.environ['CUDA_VISIBLE_DEVICES'] = '0'\ndef test_b(): launch(0)");
  EXPECT_EQ(run().verdicts({"test", "device"}), (Verdicts{{"test_a.test_b " + fake_uuid(0), "pass"},
                                                          {"test_a.test_b " + fake_uuid(1), "error/host"},
                                                          {"- " + fake_uuid(1), "error/host"}}));
}

TEST_F(WatchedSuites, AStoppedSuiteKeepsItsResultsAndGoesOnWhereItWas) {
  add_pytest(R"(def note(): open("ran", "a").write(os.environ["PYTEST_CURRENT_TEST"][16])
def test_1(): note()
def test_2(): note(); print("the reason"); assert 0
def test_3():
    note()
    while os.path.exists("hold"): time.sleep(0.01)
)");
  for (const int signal : {SIGTERM, SIGKILL}) {
    write("hold", "");
    write("ran", "");
    const std::string id = std::to_string(signal);
    const std::string query = fmt::format("SELECT status FROM results WHERE run = '{}'", id);
    Child stopped(command({"run", "--json", "--run-id", id}), {});
    ASSERT_TRUE(eventually([&] { return read_file(path() / "ran") == "123" && sql(query).size() == 2; }));
    kill(stopped.pid(), signal);
    ASSERT_TRUE(eventually([&] { return stopped.has_exited(); }));
    fs::remove(path() / "hold");

    const Outcome resumed = run({"--resume", id});
    EXPECT_EQ(resumed.verdicts(), (Verdicts{{"t::test_a.test_3", "pass"}})) << resumed;
    EXPECT_EQ(resumed.exit_code, 1) << resumed;
    EXPECT_EQ(run({"--resume", id}).exit_code, 1);
    EXPECT_EQ(read_file(path() / "ran"), "1233");
    EXPECT_THAT(warpcheck({"show", "t::test_a.test_2"}).output, HasSubstr("the reason"));
  }
  EXPECT_EQ(run({"--failed", "latest"}).verdicts(), (Verdicts{{"t::test_a.test_2", "fail/mismatch"}}));
}

TEST_F(WatchedSuites, AStopLosesNoFailureOfAProcessThatTheTestsShare) {
  add_tests("setup", "Setup.*:Zero.Waits");
  add_tests("late", "Late.Faults:Zero.Waits");
  environment["HOLD"] = path() / "hold";
  for (const std::string name : {"setup", "late"}) {
    write("hold", "");
    Child stopped(command({"run", name, "--json", "--run-id", name}), {});
    ASSERT_TRUE(eventually([&] {
      return fs::file_size(path() / "hold") > 0 && (name == "late" || !sql("SELECT 1 FROM results").empty());
    }));
    // This is long enough for a result to be stored, if there is one.
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    kill(stopped.pid(), name == "late" ? SIGKILL : SIGTERM);
    ASSERT_TRUE(eventually([&] { return stopped.has_exited(); }));
    fs::remove(path() / "hold");
    const Outcome resumed = run({name, "--resume", name});
    EXPECT_EQ(resumed.exit_code, 1) << resumed;
    EXPECT_EQ(verdict_of(resumed.result(name + "::Zero.Waits")), "pass");
  }
}

TEST_F(WatchedSuites, ALostLogIsNeverAPass) {
  add_case("t", R"(program: {command: 'rm "$CUDA_LOG_FILE"'})");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"t", "error/host"}}));
}

}  // namespace
}  // namespace warpcheck::kit
