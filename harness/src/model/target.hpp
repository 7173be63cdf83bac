#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

// One kind of code in a build: sm_90a, compute_80.
struct Arch {
  enum class Form { machine_code, ptx };

  Form form = Form::machine_code;
  int number = 0;      // 10 × major + minor, like DeviceInfo::cc
  char suffix = '\0';  // 'a' or 'f'

  std::string text() const;
  // Returns the name of the PTX architecture with the same features: "compute_90a" for sm_90a.
  std::string virtual_name() const;
  bool operator==(const Arch&) const = default;
};

// Machine code for one architecture is built as a cubin, and anything else as a fatbin.
inline bool makes_a_cubin(const std::vector<Arch>& archs) {
  return archs.size() == 1 && archs[0].form == Arch::Form::machine_code;
}

// What to build for: `native`, `default`, or archs joined by `+`.
struct Target {
  enum class Kind { listed, native, toolkit_default };

  Kind kind = Kind::native;
  std::vector<Arch> archs;

  std::string text() const;
  bool operator==(const Target&) const = default;
};

// Throws an InputError, without a position, if the text is not a target.
Target parse_target(std::string_view text);
std::vector<Target> parse_targets(const std::vector<std::string>& words);

// Like parse_target(), but for text that a user wrote: it also refuses an architecture that has never existed.
Target parse_real_target(std::string_view text);

// The names of all the architectures that are known to exist, in both forms.
const std::vector<std::string>& real_arch_names();

}  // namespace warpcheck
