#include "spec/fields.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "spec/limits.hpp"
#include "support/arithmetic.hpp"
#include "support/files.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

[[noreturn]] void refuse_kind(const Yaml& node, std::string_view wanted) {
  const std::string found = node.is_map()    ? "a map"
                            : node.is_list() ? "a list"
                            : node.is_null() ? "nothing"
                                             : fmt::format("'{}'", shorten(first_line(node.text), 60));
  refuse(node, fmt::format("expected {}, but found {}", wanted, found));
}

Mistake unknown_key(const YamlEntry& entry, const std::vector<std::string>& known) {
  std::string advice = did_you_mean(entry.key, known);
  if (contains(entry.key, "\u00a0")) {
    advice = "; it holds a no-break space, so retype its spaces";
  } else if (entry.value.is_null() && contains(entry.key, ":")) {
    advice = "; put a space after the colon";
  } else if (entry.value.is_null() && (advice.empty() || entry.key.size() < 3)) {
    advice = "; inside { } a comma ends a value, so quote text that holds one, and write decimals with a point";
  } else if (advice.empty()) {
    advice = "; the keys here are " + join(known, ", ");
  }
  return {entry.place, fmt::format("unknown key '{}'{}", shorten(entry.key, 60), advice)};
}

void gather_words(const Yaml& node, std::vector<const Yaml*>& words) {
  for (const Yaml& item : as_list(node)) {
    if (item.is_list()) {
      gather_words(item, words);
    } else if (!as_text(item).empty()) {
      words.push_back(&item);
    }
  }
}

}  // namespace

void refuse(const Yaml& node, std::string message) { throw Mistake{node.place, std::move(message)}; }

void Mistakes::add(Mistake mistake) {
  if (full()) return;
  ++count_;
  if (std::ranges::count(found_, mistake.place, &Mistake::place) > 0) return;
  if (!instance_.empty()) mistake.message += fmt::format(" (in {})", shorten(instance_, 120));
  found_.push_back(std::move(mistake));
}

void Mistakes::raise() {
  if (found_.empty()) return;
  std::ranges::sort(found_, {}, &Mistake::place);
  const std::string file = shown_path(file_);
  std::vector<std::string> lines;
  for (const auto& [place, message] : found_) {
    lines.push_back(
        fmt::format("{}: {}", Position{file, place.line, place.column}.text(), replace_all(message, "\n", " ")));
  }
  throw InputError(join(lines, "\n"));
}

std::string shown_path(const fs::path& path) {
  const std::string here = fs::current_path() / "";
  return path.native().starts_with(here) ? path.native().substr(here.size()) : path.native();
}

Yaml read_yaml_file(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) throw InputError(fmt::format("cannot read {}: {}", shown_path(file), error.message()));
  if (size > max_yaml_bytes) {
    throw Mistake{
        {}, fmt::format("the file exceeds {} MiB; move source to 'files' and data to .npy", max_yaml_bytes >> 20)};
  }
  try {
    return parse_yaml(read_file(file));
  } catch (const HostError& unreadable) {
    throw InputError(unreadable.what());
  }
}

std::span<const YamlEntry> as_map(const Yaml& node) {
  if (!node.is_map() && !node.is_null()) refuse_kind(node, "a map, as in {key: value}");
  return node.entries;
}

void check_keys(const Yaml& map, const std::vector<std::string>& known) {
  if (!map.is_map() && !map.is_null()) refuse_kind(map, fmt::format("a map with keys among {}", join(known, ", ")));
  for (const YamlEntry& entry : map.entries) {
    if (std::ranges::find(known, entry.key) == known.end()) throw unknown_key(entry, known);
  }
}

void check_top_keys(const Yaml& map, const std::vector<std::string>& known, Mistakes& mistakes) {
  for (const YamlEntry& entry : as_map(map)) {
    if (entry.key.starts_with("x-") || std::ranges::find(known, entry.key) != known.end()) continue;
    if (!mistakes.full()) mistakes.add(unknown_key(entry, known));
  }
}

const Yaml& required(const Yaml& map, std::string_view key) {
  const Yaml* value = map.find(key);
  if (value == nullptr) refuse(map, fmt::format("the key '{}' is missing", key));
  return *value;
}

const YamlEntry* one_of(const Yaml& map, const std::vector<std::string>& exclusive) {
  const YamlEntry* found = nullptr;
  for (const YamlEntry& entry : map.entries) {
    if (std::ranges::find(exclusive, entry.key) == exclusive.end()) continue;
    if (found != nullptr) throw Mistake{entry.place, fmt::format("give '{}' or '{}', not both", found->key, entry.key)};
    found = &entry;
  }
  return found;
}

std::span<const Yaml> as_list(const Yaml& node) {
  if (node.is_list() || node.is_null()) return node.items;
  return {&node, 1};
}

std::span<const Yaml> as_filled_list(const Yaml& node) {
  if (as_list(node).empty()) refuse(node, "expected at least one value");
  return as_list(node);
}

std::vector<const Yaml*> as_words(const Yaml& node) {
  std::vector<const Yaml*> words;
  gather_words(node, words);
  return words;
}

std::vector<std::string> as_texts(const Yaml& node) {
  std::vector<std::string> texts;
  for (const Yaml* word : as_words(node)) texts.push_back(word->text);
  return texts;
}

const std::string& as_text(const Yaml& node) {
  if (node.is_list() || node.is_map())
    refuse_kind(node, "one value (quote text that holds ': ' or starts with [ or {)");
  return node.text;
}

const std::string& as_filled_text(const Yaml& node) {
  if (trim(as_text(node)).empty()) refuse(node, "a value is missing (text that starts with # or & needs quotes)");
  return node.text;
}

std::size_t as_choice(const Yaml& node, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, as_filled_text(node));
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  refuse(node, fmt::format("'{}' is not one of {}{}", shorten(node.text, 60), join(choices, ", "),
                           did_you_mean(node.text, choices)));
}

bool as_boolean(const Yaml& node) {
  std::string word = as_text(node);
  std::ranges::transform(word, word.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  refuse_kind(node, "true or false");
}

std::string as_number_text(const Yaml& node) {
  return located(node, [&] {
    const std::string_view text = trim(as_filled_text(node));
    return read_number(text) ? std::string(text) : std::to_string(evaluate_arithmetic(text));
  });
}

std::int64_t as_integer(const Yaml& node, std::int64_t least, std::int64_t most) {
  const Number number = *read_number(as_number_text(node));
  if (!number.is_whole()) refuse_kind(node, "a whole number");
  // In many locales 1.000 means a thousand, so this spelling is ambiguous.
  if (const std::size_t point = node.text.find('.'); point != std::string::npos && node.text.substr(point) == ".000") {
    refuse(node, fmt::format("'{}' could be thousands; write it without the point", node.text));
  }
  if (number.value < least || number.value > most) {
    refuse(node, fmt::format("{} is not between {} and {}", shorten(as_number_text(node), 60), least, most));
  }
  return static_cast<std::int64_t>(number.value);
}

double as_amount(const Yaml& node) {
  const std::optional<Number> number = located(node, [&] { return read_number(as_text(node)); });
  if (!number || !(number->value >= 0 && number->value <= std::numeric_limits<double>::max())) {
    refuse_kind(node, "a finite number, 0 or more, with no unit");
  }
  return static_cast<double>(number->value);
}

double as_seconds(const Yaml& node) {
  const double seconds = as_amount(node);
  if (seconds == 0 || seconds > max_seconds)
    refuse_kind(node, fmt::format("seconds, above 0 and up to {}", max_seconds));
  return seconds;
}

fs::path as_path(const Yaml& node, const fs::path& base) {
  const std::string& text = as_filled_text(node);
  static const RE2 variable(R"((?:^|/)(\$(?:[A-Z_][A-Z0-9_]*\b|\{\w+\})))");
  if (std::string name; RE2::PartialMatch(text, variable, &name) && !fs::exists(base / text))
    refuse(node,
           fmt::format("{} is not expanded here; write the path out, or begin it with ~/ for the home folder", name));
  const char* home = std::getenv("HOME");
  const fs::path path = text.starts_with("~/") && home != nullptr ? fs::path(home) / text.substr(2) : base / text;
  const fs::path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

fs::path as_existing_file(const Yaml& node, const fs::path& base) {
  fs::path path = as_path(node, base);
  std::error_code error;
  if (fs::is_regular_file(path, error)) {
    if (access(path.c_str(), R_OK) != 0) refuse(node, fmt::format("no permission to read {}", shown_path(path)));
    return path;
  }
  std::vector<std::string> neighbours;
  for (const auto& entry : fs::directory_iterator(path.parent_path(), error)) {
    if (entry.path() != path) neighbours.push_back(entry.path().filename());
  }
  refuse(node, fmt::format("there is no file {}{}", shorten(shown_path(path), 300),
                           contains(node.text, "\\") ? "; separate folders with /"
                                                     : did_you_mean(path.filename().native(), neighbours)));
}

std::size_t identifier_length(std::string_view text) {
  const auto letter = [](char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  if (text.empty() || !letter(text[0])) return 0;
  const auto* end = std::ranges::find_if_not(text, [&](char c) { return letter(c) || (c >= '0' && c <= '9'); });
  return static_cast<std::size_t>(end - text.begin());
}

bool is_identifier(std::string_view text) { return !text.empty() && identifier_length(text) == text.size(); }

}  // namespace warpcheck
