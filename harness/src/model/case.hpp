#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/compiler_macros.hpp"
#include "model/condition.hpp"
#include "model/datum.hpp"
#include "model/launch.hpp"
#include "model/program.hpp"
#include "model/target.hpp"

namespace warpcheck {

// Translation units and the flags that compile them. Paths are relative to the case's folder, as written.
struct Sources {
  std::optional<Code> source;
  std::vector<std::string> files;
  std::vector<std::string> flags;
};

struct Limits {
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> spill_bytes;
};

enum class Incompatible { skip, fail };

// One instance of a case. Its parameters are filled in, and the config's `known`, `incompatible`, `timeout` and `flags`
// have been applied.
struct Case {
  std::string name;
  std::string file_name;       // the name without its parameters
  std::filesystem::path file;  // absolute
  std::string hash;            // the result's case_hash
  std::string description;
  std::vector<std::string> tags;

  Sources sources;
  // The sorted names of the template kernels that are launched by any instance of this file with the same `sources`.
  // Unselected instances count too, so that all share one build whose code does not depend on the selection.
  std::shared_ptr<const std::vector<std::string>> instantiations = std::make_shared<std::vector<std::string>>();
  // The absolute paths of the files that the case reads: sources, headers, .npy files and program data. Toolkit and
  // system headers are left out.
  std::vector<std::filesystem::path> own_files;
  MacroNames compiler_macros;  // those that the sources mention, if their CPU run is a reference
  std::vector<Target> archs;   // if empty, the run's targets apply

  std::vector<Datum> data;  // in the order written
  std::vector<Launch> launches;
  Sources reference;
  bool reference_is_own_source = false;           // `reference` has the kernel's own `source` and `files`
  std::optional<int> expect_error;                // a CUDA driver error code
  std::optional<std::string> expect_build_error;  // RE2 syntax
  std::optional<Program> program;

  Limits limits;
  Condition requirement;
  std::vector<KnownFailure> known;  // sorted by `only_test`
  Incompatible incompatible = Incompatible::skip;
  double timeout = 60;
  int repeat = 1;
  bool timed = false;

  bool is_kernel_case() const { return !launches.empty(); }
  bool has_tests() const { return program && (program->cmake || program->reports != Program::Reports::none); }
  // An external case runs a project's own commands, and has no sources for warpcheck to compile.
  bool is_external() const { return program && (program->cmake || program->command); }
  std::filesystem::path cmake_source() const { return std::filesystem::canonical(folder() / program->cmake->source); }
  bool needs_build() const { return !is_external() || program->cmake || program->build; }
  bool needs_toolkit() const { return needs_build() || program->jit; }
  bool is_build_only() const { return launches.empty() && !program; }
  // The host's C++ compiler cannot take CUDA or C as it is.
  bool has_translated_reference() const {
    return reference_is_own_source || std::ranges::any_of(reference.files, [](const std::string& name) {
             return name.ends_with(".cu") || name.ends_with(".cuh") || name.ends_with(".c");
           });
  }
  std::filesystem::path folder() const { return file.parent_path(); }
};

// Returns whether the kernel's own source, run on the CPU, is the reference for some output.
inline bool needs_cpu_run(const Case& instance) {
  return !instance.expect_error && std::ranges::any_of(instance.data, [](const Datum& datum) {
    return datum.expect.kind == Expectation::Kind::cpu_run;
  });
}

}  // namespace warpcheck
