#pragma once

#include <map>
#include <optional>
#include <string>

#include "hunt/kernel_runner.hpp"

namespace warpcheck {

// Whether a failure shows with each setting that could tell, which is a level of ptxas such as "-O1", or the version of
// a toolkit.
using Evidence = std::map<std::string, bool>;

inline bool is_level(std::string_view setting) { return setting.starts_with('-'); }

// "wrong with -O2, 13.0.88; right with -O1, 13.5.79"
std::string text_of(const Evidence& evidence);

// Tries a kernel that has failed with its runner, under other settings.
struct Witnesses {
  const KernelRunner& runner;
  const std::vector<Toolkit>& toolkits;

  // Returns nullopt if the kernel cannot be tried so, or if it fails in another way.
  std::optional<bool> shows_with(const std::string& setting, const GeneratedKernel& kernel, Cause cause) const;
  Evidence evidence_on(const GeneratedKernel& kernel, Cause cause) const;
};

}  // namespace warpcheck
