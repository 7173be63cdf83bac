#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/toolkit.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"
#include "toolchain/build_cache.hpp"

namespace warpcheck {

// Runs the compiler commands of one build, with a private folder for their output. Collects their log and the list of
// files that they read.
class Compilation {
 public:
  // Chooses which tool lists the input files. nvcc's own -MD preprocesses once more, which adds a quarter to a small
  // build. The preprocessor's list is complete only if it runs once, as for a cubin without separate compilation.
  enum class Lister { compiler, nvccs_preprocessor };

  // A command that needs one of `missing_stages` throws a HostError, where nvcc would take another toolkit's from PATH.
  Compilation(fs::path working_folder, Seconds timeout, const std::vector<std::string>& missing_stages = {});

  // Changes the environment of the commands that follow. A PATH is put before the present one.
  void set_variables(const std::map<std::string, std::string>& variables);
  // Passes on their output as it comes. The timeout then limits how long a command may be silent.
  void follow(std::function<void(std::string_view)> listener) { listener_ = std::move(listener); }

  // Returns the path of `name` in the private folder.
  std::string scratch(const std::string& name) const { return scratch_ / name; }
  std::string write(const std::string& name, std::string_view text);

  // run() and compile() return false if the tool failed, crashed or hung. They throw a HostError if the machine is at
  // fault.
  bool run(std::vector<std::string> words);
  // Runs a compiler on a single source file, adding -MD to record the files that it reads.
  bool compile(std::vector<std::string> words, Lister lister = Lister::compiler);

  // Like run() or compile(), for a command that also links. The files that the linker read count as inputs.
  bool link(std::vector<std::string> words, const HostCompiler& host, bool compiles = false);
  void note_inputs(const std::vector<std::string>& files);
  // Returns the contents of the named files in the private folder, or a build failure if any command failed.
  BuildOutput finish(const std::vector<std::string>& outputs) const;

 private:
  fs::path working_folder_;
  Seconds timeout_;
  std::function<void(std::string_view)> listener_;
  TempFolder scratch_;
  Environment environment_{{"TMPDIR", scratch_.path()}, {"LC_ALL", "C"}};
  BuildOutput output_{.inputs = std::vector<std::string>()};
};

// Removes "./" and doubled slashes from a path. ".." is kept, because it may follow a symbolic link.
std::string tidied_path(const std::string& path);

// Returns the include folders that `flags` name, followed by the compiler's `own` folders.
std::vector<std::string> include_folders_of(const std::vector<std::string>& flags, const std::vector<std::string>& own);

// Returns every path at which a linker could find the -l libraries in `flags`, and the files that `flags` name
// directly.
std::vector<std::string> files_named_by(const std::vector<std::string>& flags, const fs::path& working_folder,
                                        const std::vector<std::string>& library_folders);

// Returns the prerequisites of a Make rule such as -MD writes.
std::vector<std::string> prerequisites_of(std::string_view rule);

// Prefixes `text` with a #line directive that names it `label`, so that neither the build nor its cache key depends on
// the text's position in the YAML file.
std::string labelled(std::string_view label, std::string_view text);
// Rewrites the locations in a compiler's log that refer to `label` as locations in the YAML file.
std::string point_at_yaml(const std::string& log, const std::string& label, const Position& at);

}  // namespace warpcheck
