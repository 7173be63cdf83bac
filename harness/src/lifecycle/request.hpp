#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lifecycle/artifacts.hpp"
#include "lifecycle/run_log.hpp"

namespace warpcheck {

// What `warpcheck build` was asked to do.
struct BuildRequest {
  std::vector<std::string> wanted;
  Selection selection;
  fs::path bundle;  // the folder to write a bundle to, if any
  RunOptions run;
  RunLogOptions log;
};

// What `warpcheck run` was asked to do.
struct RunRequest {
  std::vector<std::string> wanted;
  Selection selection;
  fs::path bundle;  // the folder of the bundle to run, if any
  std::string sanitize;
  bool slurm = false;
  bool update_golden = false;
  std::optional<std::string> resume;
  std::optional<std::string> failed;
  Shard shard;
  fs::path times;
  ArtifactOptions artifacts;
  RunOptions run;
  RunLogOptions log;
};

// Each overload performs one whole run and returns its exit code.
ExitCode carry_out(const BuildRequest& request, const Config& config);
ExitCode carry_out(RunRequest request, const Config& config);

}  // namespace warpcheck
