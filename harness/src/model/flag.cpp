#include "model/flag.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "support/text.hpp"

namespace warpcheck {
namespace {

enum class ValueForm {
  none,
  apart,  // the value follows `=`, or is the next word
  glued,  // like `apart`, or the value directly follows the short name: -Ifolder
};

struct OptionFacts {
  std::string_view short_name;
  std::string_view long_name;
  Flag::Kind kind;
  ValueForm form = ValueForm::apart;
};

constexpr auto option_facts = [] {
  using enum Flag::Kind;
  using enum ValueForm;
  return std::to_array<OptionFacts>({
      {"I", "include-path", include_folder, glued},
      {"isystem", "system-include", system_folder, glued},
      {"iquote", "iquote", quote_folder, glued},
      {"include", "pre-include", forced_include, glued},
      {"L", "library-path", library_folder, glued},
      {"l", "library", library, glued},
      {"D", "define-macro", define, glued},
      {"U", "undefine-macro", undefine, glued},
      {"O", "opt-level", optimisation, glued},
      {"std", "std", dialect},
      {"x", "x", language},
      {"rdc", "relocatable-device-code", separate_compilation},
      {"ftz", "ftz", flush_to_zero},
      {"use_fast_math", "use_fast_math", fast_math, none},
      {"lineinfo", "generate-line-info", line_info, none},
      {"G", "device-debug", line_info, none},
      {"arch", "gpu-architecture", target},
      {"code", "gpu-code", target},
      {"gencode", "generate-code", target},
      {"o", "output-file", output},
      {"c", "compile", output, none},
      {"dc", "device-c", output, none},
      {"E", "preprocess", output, none},
      {"cubin", "cubin", output, none},
      {"ptx", "ptx", output, none},
      {"fatbin", "fatbin", output, none},
      {"run", "run", output, none},
      {"MF", "dependency-output", dependency_file},
      {"optf", "options-file", options_file},
      {"Xcompiler", "compiler-options", for_host_compiler},
      {"Xptxas", "ptxas-options", for_ptxas},
      {"Xlinker", "linker-options", for_other_tool},
      {"Xnvlink", "nvlink-options", for_other_tool},
      {"Xarchive", "archive-options", for_other_tool},
      {"Xfatbin", "fatbin-options", for_other_tool},
      {"Xcicc", "Xcicc", for_other_tool},
      {"Xcudafe", "Xcudafe", for_other_tool},
      {"ccbin", "compiler-bindir", other_option},
  });
}();

// Parses the flag that starts at words[at], and leaves `at` on the flag's last word.
Flag take_flag(const std::vector<std::string>& words, std::size_t& at) {
  const std::string& word = words[at];
  if (!word.starts_with('-')) return {Flag::Kind::file, {word}, word};
  const std::size_t start = word.starts_with("--") ? 2 : 1;
  const std::size_t end = std::min(word.find_first_of("= "), word.size());
  const std::string_view name = std::string_view(word).substr(start, end - start);
  for (const auto& [short_name, long_name, kind, form] : option_facts) {
    if (name != short_name && name != long_name) continue;
    if (end < word.size()) return {kind, {word}, word.substr(end + 1)};
    if (form == ValueForm::none || at + 1 == words.size()) return {kind, {word}};
    ++at;
    return {kind, {word, words[at]}, words[at]};
  }
  for (const auto& [short_name, long_name, kind, form] : option_facts) {
    if (form == ValueForm::glued && start == 1 && name.starts_with(short_name))
      return {kind, {word}, word.substr(start + short_name.size())};
  }
  return {Flag::Kind::other_option, {word}};
}

}  // namespace

bool Flag::is(std::initializer_list<Kind> kinds) const { return std::ranges::count(kinds, kind) > 0; }

std::vector<std::string> Flag::values() const {
  std::vector<std::string> values = split(replace_all(value, "\\,", "\n"), ',');
  for (std::string& one : values) one = replace_all(one, "\n", ",");
  return values;
}

std::vector<Flag> Flag::forwarded() const {
  std::vector<std::string> inner = split(replace_all(value, " ", ","), ',');
  std::erase(inner, "");
  return parse_flags(inner);
}

Flag Flag::with_value(const std::string& other) const {
  Flag changed{kind, words, other};
  changed.words.back().replace(words.back().size() - value.size(), value.size(), other);
  return changed;
}

std::vector<Flag> parse_flags(const std::vector<std::string>& words) {
  std::vector<Flag> flags;
  for (std::size_t at = 0; at < words.size(); ++at) flags.push_back(take_flag(words, at));
  return flags;
}

std::vector<std::string> words_of(const std::vector<Flag>& flags) {
  std::vector<std::string> words;
  for (const Flag& flag : flags) words.insert(words.end(), flag.words.begin(), flag.words.end());
  return words;
}

std::vector<std::string> flag_values(const std::vector<std::string>& words, std::initializer_list<Flag::Kind> kinds) {
  std::vector<std::string> values;
  for (const Flag& outer : parse_flags(words)) {
    for (const Flag& flag : outer.kind == Flag::Kind::for_host_compiler ? outer.forwarded() : std::vector{outer}) {
      if (flag.is(kinds)) std::ranges::move(flag.values(), std::back_inserter(values));
    }
  }
  return values;
}

bool has_flag(const std::vector<std::string>& words, Flag::Kind kind) {
  return std::ranges::count(parse_flags(words), kind, &Flag::kind) > 0;
}

bool asks_for_separate_compilation(const std::vector<std::string>& words) {
  return std::ranges::count(flag_values(words, {Flag::Kind::separate_compilation}), "true") > 0;
}

bool is_linker_input(const std::string& name) {
  static const RE2 library(R"(.*\.(a|o|so[.\d]*))", RE2::Latin1);
  return RE2::FullMatch(name, library);
}

}  // namespace warpcheck
