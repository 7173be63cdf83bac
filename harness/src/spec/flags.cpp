#include "spec/flags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/flag.hpp"
#include "spec/fields.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

bool holds_several_flags(const Flag& flag) {
  using enum Flag::Kind;
  const std::string& word = flag.words[0];
  const std::size_t space = word.find(' ');
  if (flag.kind == file || space == std::string::npos) return false;
  const bool has_value = word.find('=') < space;
  if (has_value && flag.is({for_host_compiler, for_ptxas, for_other_tool})) return false;
  const bool is_path_with_space = (word.starts_with("-I") || word.starts_with("-L")) && space > 2;
  return (contains(word, " -") && !contains(word, " - ")) || !(has_value || is_path_with_space);
}

void check_flag(const Flag& flag, const Yaml& node) {
  const std::string& word = node.text;
  if (flag.kind == Flag::Kind::target) refuse(node, "flags may not choose targets; use 'archs'");
  if (word == "-shared" || word == "--shared")
    refuse(node, "to test a shared library, let the project build it, with 'cmake' or 'build' under 'program'");
  if (flag.is({Flag::Kind::output, Flag::Kind::options_file})) {
    refuse(node, fmt::format("'{}' would change what the compiler writes, which warpcheck chooses", shorten(word, 60)));
  }
  if (word.starts_with("\u2013") || word.starts_with("\u2014"))
    refuse(node, "this flag starts with a dash; type a hyphen");
  if (holds_several_flags(flag)) {
    refuse(node, fmt::format("no shell splits flags; write a list: [{}]", replace_all(shorten(word, 120), " ", ", ")));
  }
}

}  // namespace

std::vector<std::string> read_flags(const Yaml& node) {
  const std::vector<const Yaml*> nodes = as_words(node);
  std::vector<std::string> words = as_texts(node);
  std::size_t at = 0;
  for (const Flag& flag : parse_flags(words)) {
    check_flag(flag, *nodes[at]);
    at += flag.words.size();
  }
  return words;
}

std::vector<std::string> rebase_flags(const std::vector<std::string>& words, const fs::path& from, const fs::path& to) {
  using enum Flag::Kind;
  std::vector<Flag> flags = parse_flags(words);
  for (Flag& flag : flags) {
    if (flag.kind == for_host_compiler) {
      const std::vector<std::string> inner = words_of(flag.forwarded());
      if (const auto rebased = rebase_flags(inner, from, to); rebased != inner)
        flag = flag.with_value(join(rebased, ","));
    }
    if (!flag.is({include_folder, system_folder, quote_folder, forced_include, library_folder})) continue;
    std::vector<std::string> paths = split(flag.value, ',');
    for (std::string& path : paths) {
      const fs::path whole = (from / path).lexically_normal();
      std::error_code error;
      // `-include cstdint` names a header on the search path.
      if (path.starts_with('/') || (flag.kind == forced_include && !fs::exists(whole, error))) continue;
      path = to.empty() ? whole : fs::proximate(whole, to, error);
    }
    flag = flag.with_value(join(paths, ","));
  }
  return words_of(flags);
}

}  // namespace warpcheck
