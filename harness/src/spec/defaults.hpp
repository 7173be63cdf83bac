// The keys that a config and a case share.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/config.hpp"
#include "spec/conditions.hpp"

namespace warpcheck {

struct CaseDefaults {
  std::filesystem::path folder;  // the paths in `flags` are relative to it
  std::vector<std::string> flags;
  std::vector<WrittenKnownFailure> known;
  Incompatible incompatible = Case().incompatible;
  double timeout = Case().timeout;
};

// The config's `flags`, as a case in that folder would write them.
std::vector<std::string> default_flags(const Config& config, const std::filesystem::path& folder);

std::vector<Target> read_targets(const Yaml& node);
Incompatible read_incompatible(const Yaml& node);

}  // namespace warpcheck
