#pragma once

#include "model/program.hpp"
#include "spec/yaml.hpp"
#include "support/files.hpp"

namespace warpcheck {

// Finds the presets that go with the name in `node`, which may be that of a preset of any kind. Their meaning is left
// to CMake.
CmakePreset read_cmake_preset(const Yaml& node, const fs::path& source);

// Returns the names of the project's presets for testing or, if it has none, for configuring.
std::vector<std::string> preset_names(const fs::path& source);

}  // namespace warpcheck
