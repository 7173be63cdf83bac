#pragma once

#include <span>
#include <string_view>

namespace warpcheck {

struct EmbeddedFile {
  std::string_view name;  // "runtime/small_float.hpp", "results-schema/README.md"
  std::string_view text;
};

// Returns the files of harness/runtime/ and results-schema/, sorted by name, and then watcher.so. The build generates
// this function.
std::span<const EmbeddedFile> embedded_files();

std::string_view embedded_file(std::string_view name);

}  // namespace warpcheck
