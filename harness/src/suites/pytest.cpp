#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "model/cuda_error.hpp"
#include "suites/framework.hpp"
#include "suites/judge.hpp"
#include "suites/progress.hpp"
#include "suites/pytest_workers.hpp"
#include "support/embedded.hpp"
#include "support/errors.hpp"
#include "support/log.hpp"
#include "toolchain/external/build_inputs.hpp"

namespace warpcheck {
namespace {

Verdict verdict_of_outcome(const std::string& outcome, const std::string& text) {
  static const RE2 of_the_timeout_plugin(R"((?m)^E +Failed: Timeout \(?>)", RE2::Latin1);
  const std::string detail = shorten(text, 3000);
  if (outcome == "passed") return Verdict::pass(text.empty() ? "" : "it passed on a retry, after:\n" + detail);
  if (outcome == "skipped") return Verdict::skipped(Cause::requirement, detail);
  if (outcome == "xfailed")
    return {Status::xfail, Cause::mismatch, text.empty() ? "known to pytest" : "known to pytest: " + detail};
  if (outcome == "broken") return Verdict::failed(Cause::build, detail);
  if (outcome == "crashed") return Verdict::failed(Cause::crash, detail);
  return Verdict::failed(RE2::PartialMatch(text, of_the_timeout_plugin) ? Cause::timeout : Cause::mismatch, detail);
}

fs::path package_log(const Session& session) { return session.stage / "packages.log"; }

// Reads the events of harness/runtime/warpcheck_pytest.py. Each names its process's driver log, and how long that was.
class PytestProgress final : public Progress {
 public:
  explicit PytestProgress(Session& session) : session_(session) {
    const std::string& text = session.lane.program().command->text;
    calls_pytest_once_ = text.find("pytest") == text.rfind("pytest");
    write_file(package_log(session), "");
  }

  void read(std::string_view text) override {
    read_packages();
    for_each_line(line_, text, [&](std::string_view line) {
      // A worker that is killed may leave half a line, to which the next event is joined.
      try {
        handle(nlohmann::json::parse(line.substr(std::min(line.rfind(R"({"event": )"), line.size()))));
      } catch (const nlohmann::json::exception& error) {
        throw HostError(std::string("an event of pytest cannot be read: ") + error.what());
      }
    });
  }

  void finish() {
    read_packages();
    for (auto& [log, process] : processes_) session_.log_of(process.test).read_file(log, process.offset);
  }

  bool has_begun = false;
  bool writes_the_report = false;
  bool workers_disagree = false;

 private:
  struct Process {
    std::uint64_t offset = 0;
    std::string test;
  };

  void read_packages() {
    DriverLog log;
    log.read_file(package_log(session_), package_offset_);
    session_.lane.note_loaded(log.loaded);
  }

  void handle(const nlohmann::json& event) {
    const std::string kind = event.at("event");
    const std::string log = session_.stage / event.at("log").get<fs::path>().filename();
    Process& process = processes_[log];
    session_.log_of(process.test).read_file(log, process.offset, event.at("offset"));
    if (kind == "began") {
      has_begun = true;
      session_.workers += event.value("is_worker", false) ? 1 : 0;
      if (event.value("lacks_xdist", false))
        log_notice_once(fmt::format("The tests of {} run one at a time, since pytest-xdist is not installed.",
                                    session_.lane.instance.name));
      writes_the_report |= event.at("report") == session_.stage.report_file().native();
    }
    if (kind == "listed") list(event.at("tests"));
    workers_disagree |= kind == "disagreed";
    if (kind == "left") session_.abandon(std::exchange(process.test, {}));
    if (kind == "started") session_.start(process.test = event.at("test"));
    if (kind == "ended") end(event, log);
  }

  void list(const std::set<std::string>& tests) {
    for (const std::string& test : tests) {
      // The test may have ended in only one of the calls, but would now be left out of all.
      if (!listed_.insert(test).second && session_.choice.except.contains(test)) {
        session_.fail_outside_tests(Verdict::unknown(
            Cause::host,
            "the command runs " + test +
                " twice, so it cannot go on where it stopped; give each call of pytest a case of its own"));
      }
      session_.listed.push_back(test);
    }
  }

  void end(const nlohmann::json& event, std::string log) {
    const std::string test = event.at("test");
    // The controller of xdist speaks for a worker that has died.
    for (auto& [its_log, process] : processes_) {
      if (event.at("outcome") == "crashed" && process.test == test)
        session_.log_of(test).read_file(log = its_log, process.offset);
    }
    session_.stage.require_room();
    session_.was_cut_short |= event.value("stops", false);
    Verdict verdict = verdict_of_outcome(event.at("outcome"), event.at("text"));
    std::string output = event.value("output", "");
    if (verdict.status == Status::fail) output.insert(0, event.at("text").get<std::string>() + "\n");
    session_.end({.test = test,
                  .verdict = std::move(verdict),
                  .duration_ms = 1000 * event.value("seconds", 0.0),
                  .retries = event.value("retries", 0),
                  .output = std::move(output),
                  .has_all_output = event.value("captures", false),
                  .process = log,
                  // pytest-rerunfailures may give a test to another worker after a crash.
                  .is_last_word = calls_pytest_once_ && event.at("outcome") != "crashed",
                  .own_words = event.value("said", "")});
    if (event.at("outcome") != "crashed") processes_[log].test.clear();
  }

  Session& session_;
  bool calls_pytest_once_;
  std::string line_;
  std::uint64_t package_offset_ = 0;
  std::set<std::string> listed_;
  std::map<std::string, Process> processes_;  // by their logs
};

// A package that was installed from one of these is the project itself.
std::set<std::string> own_folders(const ProgramLane& lane) {
  std::set<std::string> folders{checkout_of(lane.instance.folder()), lane.folder()};
  if (lane.build) folders.insert({lane.build->folder, lane.build->mirror});
  folders.erase("");
  return folders;
}

void load_plugin(const Session& session, PytestWorkers workers, Environment& environment) {
  workers.withheld.insert(session.choice.except.begin(), session.choice.except.end());
  const fs::path folder = session.stage / "pytest";
  std::vector<int> faults;
  for (int code = 0; code < 1000; ++code) {
    if (is_kernel_fault(code)) faults.push_back(code);
  }
  const nlohmann::json orders{
      {"pipe", session.pipe()},
      {"log", session.stage.driver_log()},
      {"packages", package_log(session)},
      {"own_folders", own_folders(session.lane)},
      {"watcher", session.lane.watcher},
      {"kernel_faults", faults},
      {"globs", session.choice.globs},
      {"only", session.choice.only ? nlohmann::json(*session.choice.only) : nlohmann::json()},
      {"except", workers.withheld},
      {"workers", workers.count},
      {"longest", workers.longest},
      {"wants_all_output", !session.lane.program().never_prints.empty()},
      {"avoids_pools", session.sanitizer != nullptr && session.sanitizer->needs_own_allocations()}};
  write_file(folder / "orders.json", orders.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  for (const std::string file : {"warpcheck_pytest.py", "warpcheck_packages.py"})
    write_file(folder / file, embedded_file("runtime/" + file));
  const auto extend = [&](const char* name, const std::string& more, const char* separator) {
    const auto own = environment.contains(name) ? environment.at(name) : environment_variable(name);
    environment[name] = own ? *own + separator + more : more;
  };
  extend("PYTHONPATH", folder, ":");
  extend("PYTEST_PLUGINS", "warpcheck_pytest", ",");
  environment["WARPCHECK_PYTEST_ORDERS"] = folder / "orders.json";
  // These would be those of a pytest that has started warpcheck.
  environment["PYTEST_XDIST_WORKER"] = std::nullopt;
}

class Pytest final : public Framework {
 public:
  void run(Session& session) override {
    Command command = session.stage.command();
    const PytestWorkers workers = must_be_serial_ ? PytestWorkers{1} : workers_for(session, listed_);
    session.has_withheld_tests = !workers.withheld.empty();
    load_plugin(session, workers, command.environment);
    PytestProgress progress(session);
    session.run(command, {&progress});
    progress.finish();
    if (progress.workers_disagree) {
      log_notice_once(fmt::format("The tests of {} run one at a time, since pytest's workers collect different ones.",
                                  session.lane.instance.name));
      must_be_serial_ = session.must_start_over = true;
      session.listed.clear();
    }
    listed_.insert(session.listed.begin(), session.listed.end());
    // This is the code of a pytest that has been told to stop.
    session.explains_exit_code = session.was_cut_short && session.process().exit.code == 2;
    has_plugin_ = progress.has_begun;
    if (!has_plugin_) session.log_of("").read_file(session.stage.driver_log());
    // The command may only mention pytest, or keep the plugin from it as tox does, or run other tests as well.
    if (!has_plugin_ || (!progress.writes_the_report && session.stage.report())) read_junit_report(session);
  }

  bool can_run_side_by_side() const override { return true; }
  bool can_choose() const override { return has_plugin_; }

 private:
  bool has_plugin_ = true;
  bool must_be_serial_ = false;
  std::set<std::string> listed_;
};

}  // namespace

std::unique_ptr<Progress> pytest_progress(Session& session) { return std::make_unique<PytestProgress>(session); }
std::unique_ptr<Framework> pytest_adapter() { return std::make_unique<Pytest>(); }

}  // namespace warpcheck
