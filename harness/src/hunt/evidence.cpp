#include "hunt/evidence.hpp"

#include <algorithm>

#include "model/compatibility.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {

std::string text_of(const Evidence& evidence) {
  std::vector<std::string> parts;
  for (const bool shows : {true, false}) {
    std::vector<std::string> settings;
    for (const auto& [setting, answer] : evidence) {
      if (answer == shows) settings.push_back(setting);
    }
    if (!settings.empty()) parts.push_back((shows ? "wrong with " : "right with ") + join(settings, ", "));
  }
  return join(parts, "; ");
}

std::optional<bool> Witnesses::shows_with(const std::string& setting, const GeneratedKernel& kernel,
                                          Cause cause) const {
  if (setting == runner.toolkit->version) return true;
  KernelRunner other = runner;
  if (is_level(setting)) {
    other.ptxas_level = setting;
  } else {
    const auto toolkit = std::ranges::find(toolkits, setting, &Toolkit::version);
    if (toolkit == toolkits.end()) return std::nullopt;
    other.toolkit = &*toolkit;
    const auto arch = runner.gpu ? arch_to_load(archs_of(runner.target, *toolkit), runner.gpu->cc) : std::nullopt;
    if (runner.gpu && (!arch || !driver_shortfall(setting, arch->form, "", *runner.gpu).empty())) return std::nullopt;
  }
  try {
    const std::vector<KernelFailure> failures = other.failures_of({&kernel, 1});
    return failures.empty() || failures[0].cause == cause ? std::optional(!failures.empty()) : std::nullopt;
  } catch (const HostError&) {
    return std::nullopt;  // an old toolkit may lack an instruction, and a lost GPU ends the hunt at its next use
  }
}

Evidence Witnesses::evidence_on(const GeneratedKernel& kernel, Cause cause) const {
  std::vector<std::string> settings{"-O1", "-O2"};
  std::ranges::transform(toolkits, std::back_inserter(settings), &Toolkit::version);
  Evidence evidence;
  for (const std::string& setting : settings) {
    if (const auto shows = shows_with(setting, kernel, cause)) evidence[setting] = *shows;
  }
  return evidence;
}

}  // namespace warpcheck
