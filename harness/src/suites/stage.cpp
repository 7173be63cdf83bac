#include "suites/stage.hpp"

#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/program_build.hpp"
#include "worker/worker.hpp"

namespace warpcheck {

std::map<std::string, std::string> ProgramLane::places() const {
  std::map<std::string, std::string> places{{"WARPCHECK_CASE_DIR", case_folder()}};
  if (build) places["WARPCHECK_BUILD_DIR"] = build->folder;
  return places;
}

Stage::Stage(const ProgramLane& lane, const Sanitizer* sanitizer)
    : lane_(lane), sanitizer_(sanitizer), places_(lane.places()) {
  for (const std::string_view part : {std::string_view("work"), std::string_view("tmp"), library_folder})
    make_folders(folder_ / part);
  if (!lane.instance.is_external()) {
    for (const auto& [name, blob] : lane.product.files) fs::create_symlink(fs::absolute(blob.path), folder_ / name);
  }
  copy_program_data(lane.instance, folder_ / "work");
  write_file(driver_log(), "");
  places_["WARPCHECK_REPORT"] = report_file();
  for (const auto& [name, value] : lane.program().env) variables_[name] = with_variables(value, places_);
  if (lane.jit != nullptr) lane.jit->install(folder_ / "jit", variables_);
}

Command Stage::command(const std::vector<std::string>& more_args) const {
  Command command = command_without_sanitizer(more_args);
  if (sanitizer_ != nullptr)
    std::ranges::copy(sanitizer_->wrapper(sanitizer_log()), std::inserter(command.words, command.words.begin()));
  return command;
}

Command Stage::command_without_sanitizer(std::vector<std::string> more_args) const {
  const Program& program = lane_.program();
  more_args.insert(more_args.begin(), program.framework_args.begin(), program.framework_args.end());
  Command command = surroundings();
  if (program.command) {
    command.words = program.command->to_start(places_, more_args);
    return command;
  }
  command.words = {folder_ / program_file};
  for (const std::string& arg : program.args) command.words.push_back(with_variables(arg, places_));
  command.words.insert(command.words.end(), more_args.begin(), more_args.end());
  return command;
}

Command Stage::surroundings() const {
  const std::optional<ExternalBuild>& build = lane_.build;
  Environment given;
  if (build) given.insert(build->environment.begin(), build->environment.end());
  given.erase("PATH");
  for (const auto& [name, value] : variables_) given[name] = value;
  const auto behind = [&](const std::string& first, const char* name) {
    return search_path({first, (given.contains(name) ? given.at(name) : environment_variable(name)).value_or("")});
  };
  // A test that compiles must find the toolkit that its result names.
  if (build && build->environment.contains("CUDACXX"))
    given["PATH"] = behind(fs::path(build->environment.at("CUDACXX")).parent_path(), "PATH");

  Environment changes = cuda_environment(
      lane_.gpu, behind(build ? build->library_path : (folder_ / library_folder).string(), "LD_LIBRARY_PATH"));
  given.erase("LD_LIBRARY_PATH");
  // The test frameworks' own variables could filter out tests, or hide which test is running.
  static const RE2 of_a_framework("((?:GTEST|BENCHMARK|TESTBRIDGE)_[^=]*|PYTEST_ADDOPTS)=.*", RE2::Latin1);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (std::string name; RE2::FullMatch(*entry, of_a_framework, &name)) changes[name] = std::nullopt;
  }
  if (lane_.gpus.size() > 1) changes["CUDA_VISIBLE_DEVICES"] = join(lane_.gpus, ",");
  changes["TMPDIR"] = folder_ / "tmp";
  changes["CUDA_LOG_FILE"] = driver_log();
  changes["CUDA_INJECTION64_PATH"] = lane_.watcher;
  if (sanitizer_ != nullptr && sanitizer_->needs_own_allocations()) changes["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1";
  changes.insert(places_.begin(), places_.end());
  given.merge(changes);
  return {{}, lane_.program().folder.empty() ? folder_ / "work" : lane_.folder(), std::move(given)};
}

Finished Stage::run(const Command& command, Capture capture) const {
  capture.limit = largest_output;
  Finished process = run_command(command, capture);
  // Unlike require_room(), a write also notices a quota.
  write_file(folder_ / "room", std::string(8192, ' '));
  return process;
}

std::optional<std::string> Stage::report() const {
  // A file that is older than this stage was moved or linked here from an earlier run.
  std::error_code absent;
  if (fs::last_write_time(report_file(), absent) < fs::last_write_time(folder_ / library_folder) || absent)
    return std::nullopt;
  return read_file(report_file());
}

void Stage::require_room() const {
  if (fs::space(folder_.path()).available == 0) throw HostError("the disk of " + folder_.path().string() + " is full");
}

void copy_program_data(const Case& instance, const fs::path& folder) {
  for (const std::string& name : instance.program->data) {
    const fs::path place = place_of_program_data(instance.folder(), name);
    make_folders((folder / place).parent_path());
    copy_files(instance.folder() / name, folder / place, fs::copy_options::recursive | fs::copy_options::skip_existing);
  }
}

}  // namespace warpcheck
