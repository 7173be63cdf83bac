#include "run/program/program_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "model/cuda_error.hpp"
#include "run/program/pytest_plugin.hpp"
#include "run/sanitizer_job.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "toolchain/program_build.hpp"
#include "worker/worker.hpp"

namespace warpcheck {
namespace {

constexpr std::size_t largest_output = 4 << 20;
constexpr std::size_t largest_report = 256 << 20;

// Returns the first `limit` bytes of the file, or an empty string if the file does not exist.
std::string start_of_file(const fs::path& file, std::size_t limit) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(file, absent);
  if (absent) return {};
  std::string text(std::min<std::uintmax_t>(size, limit), '\0');
  read_at(open_file(file, O_RDONLY).get(), 0, std::as_writable_bytes(std::span(text)), file.native());
  return text;
}

// The shell that ran a command reports the command's death in words, and exits with 128 plus the signal.
void see_through_the_shell(Finished& process) {
  static const RE2 notice(
      R"((?m)(^|: line \d+: +\d+ )(Segmentation fault|Aborted|Bus error|Floating point exception|Illegal instruction|Killed)\b)",
      RE2::Latin1);
  if (process.exit.code > 128 && process.exit.code <= 128 + SIGSEGV && RE2::PartialMatch(process.errors, notice))
    process.exit = {.signal = process.exit.code - 128};
}

// The private folders and files of one execution.
class Stage {
 public:
  explicit Stage(const Job& job) : job_(job), program_(*job.instance->program), build_(job.built->external) {
    for (const std::string_view part : {std::string_view("work"), std::string_view("tmp"), library_folder})
      make_folders(folder_ / part);
    if (!job.instance->is_external()) {
      for (const auto& [name, blob] : job.built->product.files)
        fs::create_symlink(fs::absolute(blob.path), folder_ / name);
    }
    copy_program_data(*job.instance, folder_ / "work");
    places_ = {{"WARPCHECK_REPORT", report()}, {"WARPCHECK_CASE_DIR", job.instance->folder()}};
    if (build_) places_["WARPCHECK_BUILD_DIR"] = build_->folder;
  }

  fs::path driver_log() const { return folder_ / "driver.log"; }
  fs::path sanitizer_log() const { return folder_ / "sanitizer.log"; }
  fs::path journal() const { return folder_ / "journal"; }
  // Some frameworks choose the format of a report by the name of its file.
  fs::path report() const {
    return folder_ / (program_.reports == Program::Reports::junit ? "report.xml" : "report.out");
  }

  // A file that is older than this stage was moved or linked here from an earlier run.
  bool has_fresh_report() const {
    std::error_code absent;
    return fs::last_write_time(report(), absent) >= fs::last_write_time(folder_ / library_folder) && !absent;
  }

  Finished run(std::vector<std::string> words, std::vector<std::string> more_args, double timeout) const {
    for (std::string& arg : more_args) arg = replace_all(arg, report_placeholder, report().native());
    Environment changes = environment();
    if (runs_pytest(program_)) add_pytest_variables(std::exchange(more_args, {}), journal(), changes);

    if (program_.command) {
      std::ranges::move(program_.command->to_start(places_, more_args), std::back_inserter(words));
    } else {
      words.push_back(folder_ / program_file);
      for (const std::string& arg : program_.args) words.push_back(with_variables(arg, places_));
      words.insert(words.end(), more_args.begin(), more_args.end());
    }
    const fs::path folder = program_.folder.empty() ? folder_ / "work" : program_.folder;
    Finished process =
        run_command({std::move(words), folder, changes}, {Seconds(timeout), Capture::Errors::separate, largest_output});
    if (program_.command) see_through_the_shell(process);
    return process;
  }

 private:
  Environment environment() const {
    const std::map<std::string, std::string>& own = program_.env;
    const auto libraries = own.contains("LD_LIBRARY_PATH") ? with_variables(own.at("LD_LIBRARY_PATH"), places_)
                                                           : environment_variable("LD_LIBRARY_PATH");
    const std::string first = build_ ? build_->library_path : (folder_ / library_folder).string();
    Environment changes = cuda_environment(*job_.lane.device, first + (libraries ? ":" + *libraries : ""));
    // Unset the test frameworks' variables, which could filter out tests or hide which test is running.
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string_view variable = *entry;
      if (variable.starts_with("GTEST_") || variable.starts_with("BENCHMARK_") || variable.starts_with("TESTBRIDGE_") ||
          variable.starts_with("PYTEST_ADDOPTS="))
        changes[std::string(variable.substr(0, variable.find('=')))] = std::nullopt;
    }
    changes["TMPDIR"] = folder_ / "tmp";
    changes["CUDA_LOG_FILE"] = driver_log();
    changes.insert(places_.begin(), places_.end());
    Environment given;
    if (build_) given.insert(build_->environment.begin(), build_->environment.end());
    given.erase("PATH");
    for (const std::string& name : program_.unset_variables) given[name] = std::nullopt;
    for (const auto& [name, value] : own) given[name] = with_variables(value, places_);
    if (build_ && build_->environment.contains("CUDACXX")) {
      // A test that compiles must find the toolkit that its result names.
      const auto path = given.contains("PATH") ? given.at("PATH") : environment_variable("PATH");
      given["PATH"] = fs::path(build_->environment.at("CUDACXX")).parent_path().native() + (path ? ":" + *path : "");
    }
    for (const auto& [name, value] : given) {
      // The lane's GPU and driver stay, although a test may hide the GPU.
      if (name != "LD_LIBRARY_PATH" && (value || !changes.contains(name))) changes[name] = value;
    }
    return changes;
  }

  const Job& job_;
  const Program& program_;
  const std::optional<ExternalBuild>& build_;
  TempFolder folder_;
  std::map<std::string, std::string> places_;
};

ProgramRun run_once(const Job& job, const std::vector<std::string>& more_args) {
  const Stage stage(job);
  Finished process = stage.run({}, more_args, job.instance->timeout);
  const bool has_report = stage.has_fresh_report();
  return {std::move(process), failed_calls_in(stage.driver_log()),
          has_report ? start_of_file(stage.report(), largest_report) : "", has_report,
          start_of_file(stage.journal(), largest_report)};
}

}  // namespace

bool was_refused_a_context(const Case& instance, const ProgramRun& run) {
  if (run.failed_calls.empty() || std::ranges::any_of(run.failed_calls, is_kernel_fault, &FailedCall::error))
    return false;
  if (instance.program->allows_any_cuda_error && run.process.success()) return false;
  const int error = run.failed_calls.front().error;
  return is_passing_refusal(error) && error != instance.expect_error &&
         std::ranges::count(instance.program->allowed_cuda_errors, error) == 0;
}

void copy_program_data(const Case& instance, const fs::path& folder) {
  for (const std::string& name : instance.program->data) {
    const fs::path place = place_of_program_data(instance.folder(), name);
    make_folders((folder / place).parent_path());
    fs::copy(instance.folder() / name, folder / place, fs::copy_options::recursive | fs::copy_options::skip_existing);
  }
}

ProgramRun run_program(const Job& job, const std::vector<std::string>& more_args) {
  // Each GPU has a thread of its own, so all the tests on one that stays busy share one wait.
  thread_local std::optional<Clock::time_point> refused_since;
  for (;; sleep_interruptibly(Seconds(0.25))) {
    ProgramRun run = run_once(job, more_args);
    if (!was_refused_a_context(*job.instance, run))
      refused_since.reset();
    else if (!refused_since)
      refused_since = Clock::now();
    if (!refused_since || Clock::now() - *refused_since >= Seconds(std::min(60.0, job.instance->timeout))) return run;
  }
}

SanitizerReport sanitize_program(const Job& job, const std::vector<std::string>& more_args, const Sanitizer& sanitizer,
                                 const Exit& plain) {
  const Stage stage(job);
  const double timeout = job.instance->timeout * Sanitizer::slowdown;
  const Finished process = stage.run(sanitizer.wrapper(stage.sanitizer_log()), more_args, timeout);
  SanitizerReport report = sanitizer_report(stage.sanitizer_log(),
                                            process.timed_out ? fmt::format("still running after {} s", timeout) : "");
  // A program that fails only under the sanitizer may have stopped early, so a clean log proves nothing.
  if (report.kind == SanitizerReport::Kind::clean && plain.success() && !process.success())
    report = {SanitizerReport::Kind::broken, fmt::format("the program {} under it", process.exit.text())};
  if (report.kind == SanitizerReport::Kind::broken && !trim(process.errors).empty())
    report.text += "\n" + shorten(trim(process.errors), 1000);
  return report;
}

}  // namespace warpcheck
