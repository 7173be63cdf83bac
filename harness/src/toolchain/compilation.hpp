#pragma once

#include <string>
#include <vector>

#include "support/errors.hpp"
#include "support/process.hpp"
#include "toolchain/build_cache.hpp"

namespace warpcheck {

// The compiler runs of one build, with a private folder for what they write. It gathers their log and their inputs.
class Compilation {
 public:
  // Who lists the inputs. nvcc's own -MD preprocesses once more, which adds a quarter to a small build. Its
  // preprocessor's list is whole only where that runs once: for a cubin that is not compiled separately.
  enum class Lister { compiler, nvccs_preprocessor };

  Compilation(fs::path working_folder, Seconds timeout);

  // A path in the private folder.
  std::string scratch(const std::string& name) const { return scratch_ / name; }
  std::string write(const std::string& name, std::string_view text) const;

  // Each is false if the tool failed, crashed or hung. A fault of the machine is a HostError.
  bool run(std::vector<std::string> words);
  // For a compiler with one source: adds -MD and notes the files that it read.
  bool compile(std::vector<std::string> words, Lister lister = Lister::compiler);

  void note_inputs(const std::vector<std::string>& files);
  // A build failure if a run failed. Otherwise it holds the named files of the private folder.
  BuildOutput finish(const std::vector<std::string>& outputs) const;

 private:
  fs::path working_folder_;
  Seconds timeout_;
  TempFolder scratch_;
  BuildOutput output_{.inputs = std::vector<std::string>()};
};

// The folders that flags name with -I or -isystem, then the compiler's own.
std::vector<std::string> include_folders_of(const std::vector<std::string>& flags, const std::vector<std::string>& own);

// Each place where a linker could find the libraries that flags name with -l, and the files that they name outright.
std::vector<std::string> files_named_by(const std::vector<std::string>& flags, const fs::path& working_folder,
                                        const std::vector<std::string>& library_folders);

// The files of a Make rule such as -MD writes.
std::vector<std::string> prerequisites_of(std::string_view rule);

// Text under a made-up file name, so that neither the build nor its key depends on where the YAML stands.
std::string labelled(std::string_view label, std::string_view text);
// Turns that label's places in a compiler's log into places in the YAML.
std::string point_at_yaml(const std::string& log, const std::string& label, const Position& at);

}  // namespace warpcheck
