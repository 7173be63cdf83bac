#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/toolkit.hpp"
#include "toolchain/compilation.hpp"

namespace warpcheck {

// What compilers call a case's `source`.
inline constexpr std::string_view inline_label = "inline.cu";

// nvcc, the toolkit's flags, the target's and the case's. Run it in the case's folder.
std::vector<std::string> nvcc_command(const Toolkit& toolkit, const Target& target,
                                      const std::vector<std::string>& flags);

// Writes a translation unit whose #include "x" finds what it would from a file in the case's folder, and adds it to
// the command.
void add_generated_unit(std::vector<std::string>& words, const Compilation& compilation, std::string_view text);
// `what` names the build in the log. `key` has what sets this build apart from others of the same toolkit, target and
// flags.
Recipe nvcc_recipe(std::string_view what, Hasher key, const Case& instance, const Toolkit& toolkit,
                   const Target& target);

// A failed build's log as a result's detail: errors only, of bounded length, pointing into the YAML.
std::string build_failure_text(const std::string& log, const Case& instance);

}  // namespace warpcheck
