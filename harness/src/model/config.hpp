#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/acceptance.hpp"
#include "model/target.hpp"

namespace warpcheck {

// The names under which a config is found without --config.
inline constexpr std::array config_names{"warpcheck.yaml", "warpcheck.yml"};

// An entry of `toolkits`, or a --toolkit. It has a version or a path.
struct ToolkitRequest {
  std::string version;
  std::filesystem::path path;  // of the toolkit or its nvcc; absolute
  std::string name;
  std::string host_compiler;
  std::vector<std::string> flags;
};

struct SlurmConfig {
  std::string partition;
  std::vector<std::string> nodes;  // empty: the hosts of `pool`
  std::filesystem::path folder;    // absolute; every node must be able to reach it
  std::vector<std::string> options;
  double pending_timeout = 3600;  // seconds that a job may wait for its node
};

// The config's defaults for cases. The type is defined in spec/defaults.hpp, since only `spec` applies them.
struct CaseDefaults;

struct Config {
  std::filesystem::path file;                // absolute; empty if there is none
  std::vector<std::filesystem::path> cases;  // absolute
  std::vector<ToolkitRequest> toolkits;      // empty: auto
  std::vector<Target> archs{Target{}};
  std::vector<std::string> devices{"auto"};        // auto, gpu, cpu, indices, UUIDs, name globs
  std::vector<std::string> drivers{"system"};      // system, releases, absolute folders
  std::vector<std::filesystem::path> known_files;  // absolute
  std::shared_ptr<const Acceptances> accepted = std::make_shared<Acceptances>();  // from those files
  std::filesystem::path database;
  std::optional<unsigned> keep_days;
  std::map<std::string, int> pool;
  double build_timeout = 600;
  std::optional<SlurmConfig> slurm;
  std::shared_ptr<const CaseDefaults> case_defaults;
};

// The flags that choose among cases, lanes or results. An empty list chooses all.
struct Selection {
  std::vector<std::string> toolkits;
  std::vector<std::string> archs;
  std::vector<std::string> devices;
  std::vector<std::string> excluded_devices;
  std::vector<std::string> tags;
  std::vector<std::string> excluded_tags;
  std::vector<std::string> drivers;
  std::vector<std::string> framework_args;  // those after `--`

  bool operator==(const Selection&) const = default;
};

}  // namespace warpcheck
