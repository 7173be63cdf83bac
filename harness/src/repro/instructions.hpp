#pragma once

#include <string>

#include "repro/reproducer.hpp"

// The parts of a reproducer that are not C++.
namespace warpcheck {

// The lines to type.
std::string repro_commands(const ReproSteps& steps);

// run.sh
std::string repro_script(const ReproSteps& steps);

// Shell lines that run `command` and hold it to what the program case expects.
std::string program_judging(const Case& instance, const std::string& command);

std::string repro_readme(const Suspect& suspect, const Reproducer& reproducer);

}  // namespace warpcheck
