// The keys that a config and a case share.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "spec/conditions.hpp"

namespace warpcheck {

struct CaseDefaults {
  std::filesystem::path folder;  // the paths in `flags` are relative to it
  std::vector<std::string> flags;
  std::vector<WrittenKnownFailure> known;
  Incompatible incompatible = Case().incompatible;
  double timeout = Case().timeout;
};

std::vector<Target> read_targets(const Yaml& node);
Incompatible read_incompatible(const Yaml& node);

}  // namespace warpcheck
