#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <concepts>
#include <filesystem>
#include <sstream>
#include <string>

#include "support/errors.hpp"
#include "support/hash.hpp"

// Defines serialize() for a struct. The structured binding fails to compile if a field is missing from the list.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WARPCHECK_ARCHIVED(Type, ...)             \
  template <class Archive>                        \
  void serialize(Archive& archive, Type& whole) { \
    auto& [__VA_ARGS__] = whole;                  \
    archive(__VA_ARGS__);                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace cereal {

// These templates accept only a path. Without the constraint they would also match a string, which converts to a path.
template <class Archive, std::same_as<std::filesystem::path> Path>
void save(Archive& archive, const Path& path) {
  archive(path.native());
}

template <class Archive, std::same_as<std::filesystem::path> Path>
void load(Archive& archive, Path& path) {
  std::string text;
  archive(text);
  path = text;
}

}  // namespace cereal

namespace warpcheck {

WARPCHECK_ARCHIVED(Digest, high, low)
WARPCHECK_ARCHIVED(Position, file, line, column)

// Serializes a value for a message between warpcheck's own processes, or for a cache entry. The format is not stable,
// so it must not be used for files that users keep.
template <class T>
std::string archived(const T& value) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(value);
  return std::move(stream).str();
}

template <class T>
T unarchived(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  T value;
  cereal::BinaryInputArchive{stream}(value);
  return value;
}

}  // namespace warpcheck
