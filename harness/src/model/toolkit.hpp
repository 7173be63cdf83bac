#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/target.hpp"
#include "support/hash.hpp"

namespace warpcheck {

struct HostCompiler {
  std::filesystem::path path;
  std::string version;  // the first line of --version
  std::vector<std::string> include_folders;
  std::vector<std::string> library_folders;
  Digest identity;  // of its programs, and of the environment that they read
};

struct Toolkit {
  std::string name;
  std::string version;                 // "12.6.85"
  std::vector<std::string> archs;      // those that it knows: "sm_90a", "compute_80"
  int default_arch = 0;                // 75
  std::vector<std::string> libraries;  // "cublas"
  std::vector<std::string> flags;
  HostCompiler host_compiler;

  // A toolkit from a bundle has none of these.
  std::filesystem::path nvcc;
  std::vector<std::string> include_folders;
  std::vector<std::string> library_folders;
  Digest identity;  // of all that decides its output, headers aside
};

// The target's archs, with `default` spelled out. `native` must have been resolved.
std::vector<Arch> archs_of(const Target& target, const Toolkit& toolkit);

}  // namespace warpcheck
