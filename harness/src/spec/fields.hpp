// Reads typed values from YAML nodes. Given a bad value, each reader throws a Mistake with the node's position.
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

// Calls `read`, and turns an InputError, which has no position, into a Mistake at the node.
template <class Read>
auto located(const Yaml& node, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    refuse(node, error.what());
  }
}

// Collects the mistakes of one file. Each independent part is read in its own attempt(), so that one mistake does not
// hide the others.
class Mistakes {
 public:
  explicit Mistakes(std::filesystem::path file) : file_(std::move(file)) {}

  template <class Read>
  void attempt(Read read) {
    try {
      read();
    } catch (Mistake& mistake) {
      add(std::move(mistake));
    }
  }

  // Calls read(value) if the map has the key.
  template <class Read>
  void attempt(const Yaml& map, std::string_view key, Read read) {
    if (const Yaml* value = map.find(key)) attempt([&] { read(*value); });
  }

  void add(Mistake mistake);
  // Makes later mistakes name this instance. A mistake that several instances make at one place is reported once.
  void set_instance(std::string parameters) { instance_ = std::move(parameters); }
  // Returns the number of mistakes added, including repeats at the same place.
  std::size_t count() const { return count_; }
  // Returns whether so many mistakes have been found that the caller should stop reading.
  bool full() const { return count_ >= 50; }
  // Throws an InputError with a line for each mistake, if there is any.
  void raise();

 private:
  std::filesystem::path file_;
  std::string instance_;
  std::vector<Mistake> found_;
  std::size_t count_ = 0;
};

// Returns the path for use in messages: relative to the working folder if it lies below that folder.
std::string shown_path(const std::filesystem::path& path);
// Throws a Mistake if the file is too large or is not valid YAML, and an InputError if it cannot be read.
Yaml read_yaml_file(const std::filesystem::path& file);

// A key without a value counts as an empty map.
std::span<const YamlEntry> as_map(const Yaml& node);
void check_keys(const Yaml& map, const std::vector<std::string>& known);
// Checks the top-level keys of a file, and reports every unknown key. Keys that start with `x-` are allowed, as a place
// for YAML anchors.
void check_top_keys(const Yaml& map, const std::vector<std::string>& known, Mistakes& mistakes);
const Yaml& required(const Yaml& map, std::string_view key);
// Returns the entry that has one of these keys, or null. Throws a Mistake if the map has more than one of them.
const YamlEntry* one_of(const Yaml& map, const std::vector<std::string>& exclusive);

// A single value counts as a list of one item, and a key without a value as an empty list.
std::span<const Yaml> as_list(const Yaml& node);
std::span<const Yaml> as_filled_list(const Yaml& node);
// Returns the non-empty scalars of a list and its nested lists, so that a parameter can expand to any number of words.
std::vector<const Yaml*> as_words(const Yaml& node);
std::vector<std::string> as_texts(const Yaml& node);

const std::string& as_text(const Yaml& node);
const std::string& as_filled_text(const Yaml& node);
// Returns the index of the node's text in `choices`.
std::size_t as_choice(const Yaml& node, const std::vector<std::string>& choices);
bool as_boolean(const Yaml& node);
// Accepts a number or integer arithmetic.
std::int64_t as_integer(const Yaml& node, std::int64_t least, std::int64_t most);
// Returns the text of a number, with any arithmetic evaluated.
std::string as_number_text(const Yaml& node);
// Accepts a finite number that is not negative.
double as_amount(const Yaml& node);
double as_seconds(const Yaml& node);
// Resolves the path against `base`, or against the home folder if it starts with `~/`.
std::filesystem::path as_path(const Yaml& node, const std::filesystem::path& base);
// Works like as_path, but requires a readable regular file.
std::filesystem::path as_existing_file(const Yaml& node, const std::filesystem::path& base);

bool is_identifier(std::string_view text);
// Returns the length of the identifier at the start of the text, or 0 if there is none.
std::size_t identifier_length(std::string_view text);

}  // namespace warpcheck
