// Typed values out of YAML nodes. Each reader throws a Mistake at the node.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spec/yaml.hpp"
#include "support/errors.hpp"

namespace warpcheck {

[[noreturn]] void refuse(const Yaml& node, std::string message);

// Gives a place to the InputError of a reader that knows none.
template <class Read>
auto located(const Yaml& node, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    refuse(node, error.what());
  }
}

// The mistakes of one file. Parts that do not depend on each other are attempted apart, so that all are reported.
class Mistakes {
 public:
  explicit Mistakes(std::filesystem::path file) : file_(std::move(file)) {}

  template <class Read>
  bool attempt(Read read) {
    try {
      read();
      return true;
    } catch (Mistake& mistake) {
      add(std::move(mistake));
      return false;
    }
  }

  // Calls read(value) if the map has the key.
  template <class Read>
  bool attempt(const Yaml& map, std::string_view key, Read read) {
    const Yaml* value = map.find(key);
    return value == nullptr || attempt([&] { read(*value); });
  }

  void add(Mistake mistake);
  // Names the instance in the mistakes that follow. One that every instance makes is reported once.
  void set_instance(std::string parameters) { instance_ = std::move(parameters); }
  // How often `add` was called.
  std::size_t count() const { return count_; }
  // Whether to stop looking for more.
  bool full() const { return count_ >= 50; }
  // Throws an InputError with a line for each mistake, if there is any.
  void raise();

 private:
  std::filesystem::path file_;
  std::string instance_;
  std::vector<Mistake> found_;
  std::size_t count_ = 0;
};

// Relative to the working folder, if it is below that.
std::string shown_path(const std::filesystem::path& path);
// Throws a Mistake if the file is no YAML, and an InputError if it cannot be read.
Yaml read_yaml_file(const std::filesystem::path& file);

// A key with nothing after it is an empty map.
std::span<const YamlEntry> as_map(const Yaml& node);
void check_keys(const Yaml& map, const std::vector<std::string>& known);
// For the top of a file, where keys that start with `x-` may hold anchors. Reports every unknown key.
void check_top_keys(const Yaml& map, const std::vector<std::string>& known, Mistakes& mistakes);
const Yaml& required(const Yaml& map, std::string_view key);
// The entry with one of these keys, if any; two are a mistake.
const YamlEntry* one_of(const Yaml& map, const std::vector<std::string>& exclusive);

// One value may stand for a list of one, and a key with nothing after it for an empty list.
std::span<const Yaml> as_list(const Yaml& node);
std::span<const Yaml> as_filled_list(const Yaml& node);
// The scalars of a list, and of lists in it, less empty ones: a parameter can stand for several or none.
std::vector<const Yaml*> as_words(const Yaml& node);
std::vector<std::string> as_texts(const Yaml& node);

const std::string& as_text(const Yaml& node);
const std::string& as_filled_text(const Yaml& node);
// The index of the word among the choices.
std::size_t as_choice(const Yaml& node, const std::vector<std::string>& choices);
bool as_boolean(const Yaml& node);
// A number or arithmetic.
std::int64_t as_integer(const Yaml& node, std::int64_t least, std::int64_t most);
// The text of a number, with any arithmetic worked out.
std::string as_number_text(const Yaml& node);
// Finite, and not negative.
double as_amount(const Yaml& node);
double as_seconds(const Yaml& node);
// Absolute. `~/` is the home folder.
std::filesystem::path as_path(const Yaml& node, const std::filesystem::path& base);
// A regular file that can be read.
std::filesystem::path as_existing_file(const Yaml& node, const std::filesystem::path& base);

bool is_identifier(std::string_view text);
// The length of the identifier at the start of the text.
std::size_t identifier_length(std::string_view text);

}  // namespace warpcheck
