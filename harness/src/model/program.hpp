#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/mixture.hpp"

namespace warpcheck {

// A command that a case writes out. A text goes to the shell, and a list of words does not.
struct WrittenCommand {
  std::string text;
  std::vector<std::string> words;

  bool mentions(std::string_view word) const;
  // Returns the words that start the command, with `more` after its own arguments. In a list, each $NAME of
  // `variables` is replaced; a text finds them in its environment.
  std::vector<std::string> to_start(const std::map<std::string, std::string>& variables,
                                    const std::vector<std::string>& more = {}) const;
};

// Returns a name none of whose globs matches a test, or else an empty string. See Program::globs_by_name.
std::string first_unmatched(const std::multimap<std::string, std::string>& globs_by_name,
                            const std::vector<std::string>& tests);

// Reads the value of `parallel` or `gpus`, which is a number or `word`. Returns 0 for the word, and nullopt for a
// mistake.
std::optional<unsigned> count_or(std::string_view word, std::string_view text);
inline constexpr unsigned largest_count = 1024;

// Replaces each $NAME and ${NAME} of `variables` in the word.
std::string with_variables(const std::string& word, const std::map<std::string, std::string>& variables);

// Returns where an entry of `data` goes, relative to the folder in which the program runs.
std::filesystem::path place_of_program_data(const std::filesystem::path& case_folder, const std::string& name);

// The project's presets for each step, and the little that warpcheck must know of them.
struct CmakePreset {
  std::string configure;
  std::string build;  // this and `test` are empty if the project has none
  std::string test;
  std::vector<std::filesystem::path> files;
  std::string merged_files;                // as one JSON text
  std::set<std::string> test_environment;  // the values of its variables
  std::string configuration;
  std::vector<std::string> tool_options;
  bool sets_compiler = false;
  bool sets_architectures = false;
  bool sets_timeout = false;
};

struct CmakeProject {
  std::string source;  // relative to the case's folder
  std::string folder;  // the part to build and test, relative to `source`; empty for all
  std::optional<CmakePreset> preset;
  bool runs_executables = false;
  std::vector<std::string> options;
  std::vector<std::string> targets;
  std::vector<std::string> test_filter;  // arguments of ctest
};

// One entry of `allow_cuda_errors`. An empty list stands for all.
struct AllowedErrors {
  std::vector<std::string> tests;  // globs
  std::vector<int> errors;         // the driver's codes
};

struct Program {
  enum class Reports { none, gtest, benchmark, junit };

  // With none of these three, warpcheck compiles the case's sources and runs the result.
  std::optional<CmakeProject> cmake;
  std::optional<WrittenCommand> build;
  std::optional<WrittenCommand> command;

  std::filesystem::path folder;  // where it runs; if empty, in a fresh folder that holds `data`
  std::vector<std::string> args;
  std::map<std::string, std::string> env;
  std::vector<std::string> data;  // files or folders, relative to the case's folder
  int exit_code = 0;
  std::optional<int> skip_exit_code;
  std::optional<std::string> stdout_text;
  std::optional<std::string> stdout_matches;  // RE2 syntax, found anywhere in the text
  std::vector<std::string> never_prints;      // likewise
  std::vector<AllowedErrors> allowed_cuda_errors;
  bool counts_every_call = true;  // otherwise only the calls that load, launch or wait for a kernel can fail a test
  Reports reports = Reports::none;
  std::optional<unsigned> parallel;  // 0 for `auto`
  unsigned gpus = 1;                 // 0 for `all`
  bool jit = false;

  // The command line gives the following.
  std::vector<std::string> chosen_tests;                  // globs; empty: all
  std::multimap<std::string, std::string> globs_by_name;  // those globs, under the names that they have come from
  bool may_lack_chosen_tests = false;                     // they were named without their case
  std::vector<std::string> framework_args;

  // Triage gives the following.
  std::optional<JitExperiment> jit_experiment;
  std::optional<Mixture> source_mixture;

  bool checks_stdout() const { return stdout_text || stdout_matches; }
  // An empty `test` stands for what happens outside all tests. An error of 0 asks whether any error is allowed.
  bool allows(int error, std::string_view test = "") const;
};

}  // namespace warpcheck
