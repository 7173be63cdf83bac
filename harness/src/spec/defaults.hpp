// Reads the keys that can appear in both a config and a case.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/config.hpp"
#include "spec/conditions.hpp"

namespace warpcheck {

struct CaseDefaults {
  std::filesystem::path folder;  // the config's folder, which the paths in `flags` are relative to
  std::vector<std::string> flags;
  std::vector<WrittenKnownFailure> known;
  std::shared_ptr<Acceptances> accepted = std::make_shared<Acceptances>();
  Incompatible incompatible = Case().incompatible;
  std::optional<double> timeout;
};

// Returns the config's `flags`, with their paths made relative to `folder`.
std::vector<std::string> default_flags(const Config& config, const std::filesystem::path& folder);

std::vector<Target> read_targets(const Yaml& node);
Incompatible read_incompatible(const Yaml& node);

}  // namespace warpcheck
