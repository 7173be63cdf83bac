#pragma once

#include <functional>
#include <optional>

#include "model/case.hpp"
#include "model/device_info.hpp"
#include "suites/driver_log.hpp"
#include "suites/jit.hpp"
#include "support/process.hpp"
#include "toolchain/external/external_build.hpp"
#include "toolchain/sanitizer.hpp"

namespace warpcheck {

// A built program, and the GPUs that it has to itself.
struct ProgramLane {
  const Case& instance;
  const DeviceInfo& gpu;
  const Toolkit* toolkit;  // null for a command without `build`
  const Product& product;
  const std::vector<Arch>& archs;
  const std::optional<ExternalBuild>& build;
  fs::path watcher;                                                       // the library of harness/watcher/
  std::function<bool(bool is_refused)> waits_out;                         // see Station::waits_out()
  std::vector<std::string> gpus{gpu.id};                                  // `gpu` first
  std::function<void(const Loaded&)> note_loaded = [](const Loaded&) {};  // may hear of the same things again
  const JitCompilers* jit = nullptr;

  const Program& program() const { return *instance.program; }
  // These return the lane's own copies of the folders, if it has a build. The second is empty if the program needs
  // none.
  fs::path case_folder() const { return build ? build->copy_of(instance.folder()) : instance.folder(); }
  fs::path folder() const {
    return build && !program().folder.empty() ? build->copy_of(program().folder) : program().folder;
  }
  // Returns the values of $WARPCHECK_CASE_DIR and $WARPCHECK_BUILD_DIR.
  std::map<std::string, std::string> places() const;
};

// Of a longer output only the start and the end are read, so a pattern that must not occur cannot be ruled out.
inline constexpr std::size_t largest_output = 256 << 20;

// The private folders, files and environment of one start of a program.
class Stage {
 public:
  Stage(const ProgramLane& lane, const Sanitizer* sanitizer);

  fs::path operator/(const fs::path& name) const { return folder_ / name; }
  fs::path driver_log() const { return folder_ / "driver.log"; }
  fs::path sanitizer_log() const { return folder_ / "sanitizer.log"; }
  // Some frameworks choose the format of a report by the name of its file.
  fs::path report_file() const { return folder_ / "report.xml"; }

  // Returns the case's command with `more_args` after its own, under the sanitizer if there is one.
  Command command(const std::vector<std::string>& more_args = {}) const;
  Command command_without_sanitizer(std::vector<std::string> more_args) const;
  // Returns the surroundings of the case's command, with no words.
  Command surroundings() const;
  Finished run(const Command& command, Capture capture) const;

  // Returns nullopt if the program has written no report of its own.
  std::optional<std::string> report() const;
  // Throws a HostError if the disk is full, since a log or a report may then have lost lines without a word.
  void require_room() const;

 private:
  const ProgramLane& lane_;
  const Sanitizer* sanitizer_;
  TempFolder folder_;
  std::map<std::string, std::string> places_;
  Environment variables_;  // the case's own, and those of its `jit`
};

// Copies the program's `data` into `folder`. An entry below the case's folder keeps its relative path, and any other
// entry keeps only its file name.
void copy_program_data(const Case& instance, const fs::path& folder);

}  // namespace warpcheck
