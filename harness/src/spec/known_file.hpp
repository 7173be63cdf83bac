#pragma once

#include <filesystem>
#include <vector>

#include "model/acceptance.hpp"
#include "model/config.hpp"
#include "spec/conditions.hpp"

namespace warpcheck {

// Reads a file of `known` entries. One that does not exist yet holds none. The entries that `accept` wrote are added to
// `accepted`, and those written by hand are returned.
std::vector<WrittenKnownFailure> read_known_file(const std::filesystem::path& file, Acceptances& accepted);

// The file that `warpcheck accept` keeps.
struct AcceptedFile {
  // Takes the config's first file of entries that is not written by hand. Throws an InputError if there is none.
  explicit AcceptedFile(const Config& config);
  // Writes few entries, which cover no other lane.
  void save() const;

  std::filesystem::path path;
  Acceptances entries;
};

}  // namespace warpcheck
