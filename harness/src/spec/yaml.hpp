// Parses YAML into a plain tree, in which aliases are expanded, merges are applied, and every node has its position.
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

// An error at a place in a YAML file. Readers throw it, and `Mistakes` collects it.
struct Mistake {
  Place place;
  std::string message;
};

struct YamlEntry;

// A YAML node. Scalars stay text, since only the reader of a key knows whether `12.10` is a number or a version.
struct Yaml {
  enum class Kind : std::uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  Place place;
  Place text_start;  // where a scalar's text begins: after its quote, or on a block's first line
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

// A file that warpcheck wrote may be of any size.
enum class YamlSize { limited, any };

// Reads exactly one document. Throws Mistake.
Yaml parse_yaml(std::string_view saved, YamlSize size = YamlSize::limited);

// Returns the text as YAML, in quotes if it needs them.
std::string yaml_scalar(const std::string& text);

// A tree's weight estimates the cost of copying it: the bytes of its text, plus `node_weight` for each node.
inline constexpr std::size_t node_weight = 32;
std::size_t weight(const Yaml& node);

}  // namespace warpcheck
