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
    line_info,  // -lineinfo, or -G, which implies it
    target,
    output,
    dependency_file,
    options_file,
    for_host_compiler,
    for_ptxas,
    for_other_tool,
    other_option,
    file,
  };

  Kind kind = Kind::file;
  std::vector<std::string> words;  // as written: `-Ix` is one word, and `-I x` is two
  std::string value;               // always a suffix of the last word

  bool is(std::initializer_list<Kind> kinds) const;
  bool flushes_subnormals() const {
    return kind == Kind::fast_math || (kind == Kind::flush_to_zero && value == "true");
  }
  // Splits the value as nvcc does: at each comma that no backslash escapes.
  std::vector<std::string> values() const;
  // Parses the value of a flag such as -Xcompiler as the flags that nvcc passes on to the other tool.
  std::vector<Flag> forwarded() const;
  Flag with_value(const std::string& other) const;
};

// Groups words into flags. Accepts each spelling of an option: `-Ix`, `-I x`, `-I=x`, `--include-path x`.
std::vector<Flag> parse_flags(const std::vector<std::string>& words);
std::vector<std::string> words_of(const std::vector<Flag>& flags);

// Returns the values of all flags of these kinds, including flags that nvcc passes on to the host compiler.
std::vector<std::string> flag_values(const std::vector<std::string>& words, std::initializer_list<Flag::Kind> kinds);
bool has_flag(const std::vector<std::string>& words, Flag::Kind kind);
bool asks_for_separate_compilation(const std::vector<std::string>& words);
// Returns whether the file's name is that of an object, an archive or a shared library.
bool is_linker_input(const std::string& name);

}  // namespace warpcheck
