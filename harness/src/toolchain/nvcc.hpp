#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/toolkit.hpp"
#include "toolchain/compilation.hpp"

namespace warpcheck {

// The file name under which compilers report a case's inline `source`.
inline constexpr std::string_view inline_label = "inline.cu";

std::vector<std::string> target_flags(const Target& target);

// Returns an nvcc command with the flags of the toolkit, the target and the case. Run it in the case's folder.
std::vector<std::string> nvcc_command(const Toolkit& toolkit, const Target& target,
                                      const std::vector<std::string>& flags);

// Writes `text` as a translation unit and adds it to the command. In the unit, #include "x" works as it would from a
// file in the case's folder.
void add_generated_unit(std::vector<std::string>& words, Compilation& compilation, std::string_view text);
// `what` names the build in the log. `key` must cover whatever distinguishes this build from others with the same
// toolkit, target and flags.
Recipe nvcc_recipe(std::string_view what, Hasher key, const Case& instance, const Toolkit& toolkit,
                   const Target& target);

// Turns a failed build's log into a result's detail: drops the statistics, limits the length, and points locations at
// the YAML file.
std::string build_failure_text(const std::string& log, const Case& instance);

}  // namespace warpcheck
