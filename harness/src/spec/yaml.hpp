// YAML as a plain tree: aliases expanded, merges applied, and every node knowing its place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

struct Place {
  int line = 1;
  int column = 1;
  auto operator<=>(const Place&) const = default;
};

// What is wrong, and where. Readers throw it; `Mistakes` gathers it.
struct Mistake {
  Place place;
  std::string message;
};

struct YamlEntry;

// Scalars stay text: only the reader of a key knows whether `12.10` is a number.
struct Yaml {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  Place place;
  Place text_start;  // of a block, its first line
  std::string text;
  std::vector<Yaml> items;
  std::vector<YamlEntry> entries;

  [[nodiscard]] bool is_null() const { return kind == Kind::null; }
  [[nodiscard]] bool is_scalar() const { return kind == Kind::scalar; }
  [[nodiscard]] bool is_list() const { return kind == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind == Kind::map; }
  [[nodiscard]] const Yaml* find(std::string_view key) const;
};

struct YamlEntry {
  std::string key;
  Place place;
  Yaml value;
};

// Reads exactly one document. Throws Mistake.
Yaml parse_yaml(std::string_view saved);

// The cost of copying a tree: its text, and a fixed charge for each node.
inline constexpr std::size_t node_weight = 32;
std::size_t weight(const Yaml& node);

}  // namespace warpcheck
