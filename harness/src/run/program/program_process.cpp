#include "run/program/program_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "run/sanitizer_job.hpp"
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

// The private folders and files of one execution.
class Stage {
 public:
  explicit Stage(const Job& job) : job_(job) {
    for (const std::string_view part : {std::string_view("work"), std::string_view("tmp"), library_folder})
      make_folders(folder_ / part);
    for (const auto& [name, blob] : job.built->product.files)
      fs::create_symlink(fs::absolute(blob.path), folder_ / name);
    copy_program_data(*job.instance, folder_ / "work");
  }

  fs::path driver_log() const { return folder_ / "driver.log"; }
  fs::path sanitizer_log() const { return folder_ / "sanitizer.log"; }
  fs::path report() const { return folder_ / "report.out"; }

  Finished run(std::vector<std::string> words, const std::vector<std::string>& more_args, double timeout) const {
    const std::vector<std::string>& args = job_.instance->program->args;
    words.push_back(folder_ / program_file);
    words.insert(words.end(), args.begin(), args.end());
    for (const std::string& arg : more_args) words.push_back(replace_all(arg, report_placeholder, report().native()));
    return run_command({std::move(words), folder_ / "work", environment()},
                       {Seconds(timeout), Capture::Errors::separate, largest_output});
  }

 private:
  Environment environment() const {
    const std::map<std::string, std::string>& own = job_.instance->program->env;
    const auto libraries =
        own.contains("LD_LIBRARY_PATH") ? own.at("LD_LIBRARY_PATH") : environment_variable("LD_LIBRARY_PATH");
    Environment changes =
        cuda_environment(*job_.lane.device, (folder_ / library_folder).string() + (libraries ? ":" + *libraries : ""));
    // Unset the test frameworks' variables, which could filter out tests or hide which test is running.
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string_view variable = *entry;
      if (variable.starts_with("GTEST_") || variable.starts_with("BENCHMARK_") || variable.starts_with("TESTBRIDGE_"))
        changes[std::string(variable.substr(0, variable.find('=')))] = std::nullopt;
    }
    changes["TMPDIR"] = folder_ / "tmp";
    changes["CUDA_LOG_FILE"] = driver_log();
    for (const auto& [name, value] : own) {
      if (name != "LD_LIBRARY_PATH") changes[name] = value;
    }
    return changes;
  }

  const Job& job_;
  TempFolder folder_{fs::absolute(fs::temp_directory_path())};
};

}  // namespace

void copy_program_data(const Case& instance, const fs::path& folder) {
  for (const std::string& name : instance.program->data) {
    fs::path place = fs::path(name).lexically_normal();
    if (!place.has_filename()) place = place.parent_path();
    if (place.is_absolute() || *place.begin() == "..") place = fs::canonical(instance.folder() / name).filename();
    make_folders((folder / place).parent_path());
    fs::copy(instance.folder() / name, folder / place, fs::copy_options::recursive | fs::copy_options::skip_existing);
  }
}

ProgramRun run_program(const Job& job, const std::vector<std::string>& more_args) {
  const Stage stage(job);
  Finished process = stage.run({}, more_args, job.instance->timeout);
  return {std::move(process), failed_calls_in(stage.driver_log()), start_of_file(stage.report(), largest_report)};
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
