#pragma once

#include <initializer_list>
#include <string>
#include <vector>

namespace warpcheck {

// One option of nvcc or of a host compiler, with its value, or else one file among the options.
struct Flag {
  enum class Kind {
    include_folder,
    system_folder,
    quote_folder,
    forced_include,
    library_folder,
    library,
    define,
    undefine,
    dialect,
    language,
    optimisation,
    separate_compilation,
    flush_to_zero,
    fast_math,
    line_info,  // with or without the rest of the debug information
    target,
    output,
    options_file,
    for_host_compiler,
    for_ptxas,
    for_other_tool,
    other_option,
    file,
  };

  Kind kind = Kind::file;
  std::vector<std::string> words;  // as they were written: `-Ix` is one, and `-I x` two
  std::string value;               // the end of the last word

  bool is(std::initializer_list<Kind> kinds) const;
  // nvcc splits a value at its commas, unless a backslash escapes them.
  std::vector<std::string> values() const;
  // Reads the value as the flags of the tool that it is for.
  std::vector<Flag> forwarded() const;
  Flag with_value(const std::string& other) const;
};

// Knows each spelling of an option: `-Ix`, `-I x`, `-I=x`, `--include-path x`.
std::vector<Flag> parse_flags(const std::vector<std::string>& words);
std::vector<std::string> words_of(const std::vector<Flag>& flags);

// Returns the values of all the flags of these kinds, also of those that nvcc passes on to the host compiler.
std::vector<std::string> flag_values(const std::vector<std::string>& words, std::initializer_list<Flag::Kind> kinds);
bool has_flag(const std::vector<std::string>& words, Flag::Kind kind);
bool asks_for_separate_compilation(const std::vector<std::string>& words);

}  // namespace warpcheck
