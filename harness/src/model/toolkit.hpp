#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "model/target.hpp"
#include "support/hash.hpp"

namespace warpcheck {

struct HostCompiler {
  std::filesystem::path path;
  std::string version;  // the first line of --version
  std::vector<std::string> include_folders;
  std::vector<std::string> library_folders;
  Digest identity;  // a hash of the compiler's programs and of the environment that they read
  bool linker_lists_inputs = false;
};

// Results give this prefix to a compiler that a project has chosen, if it is none of the installed toolkits.
inline constexpr std::string_view own_toolkit_prefix = "own-";

struct Toolkit {
  std::string name;
  std::string version;                 // "12.6.85"
  std::vector<std::string> archs;      // the archs that it supports: "sm_90a", "compute_80"
  int default_arch = 0;                // 75
  std::vector<std::string> libraries;  // "cublas"
  std::vector<std::string> flags;
  HostCompiler host_compiler;

  // The remaining fields are empty for a toolkit that was read from a bundle.
  std::filesystem::path nvcc;
  std::vector<std::string> include_folders;
  std::vector<std::string> library_folders;
  Digest identity;                          // a hash of everything that affects the compiler's output, except headers
  std::vector<std::string> missing_stages;  // such as "nvlink"
  bool is_named = false;                    // by the user, so that a project may not choose another

  // Such a toolkit only lends its place to the compiler that a project brings.
  bool stands_in() const { return name.starts_with(own_toolkit_prefix); }
  // Leaves out the folder of stubs, which serve only to link.
  std::vector<std::string> runtime_library_folders() const;
};

// Returns the target's archs, expanding `default` to the toolkit's. The caller must have resolved `native` already.
std::vector<Arch> archs_of(const Target& target, const Toolkit& toolkit);

}  // namespace warpcheck
