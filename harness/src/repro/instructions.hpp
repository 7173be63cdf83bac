#pragma once

#include <string>

#include "repro/reproducer.hpp"

// The parts of a reproducer that are not C++.
namespace warpcheck {

// Returns the commands that a person types to build and run the reproducer.
std::string repro_commands(const ReproSteps& steps);

// Returns the text of run.sh.
std::string repro_script(const ReproSteps& steps, const std::string& driver_folder, Seconds build_timeout);

// Returns shell lines that run ./repro once for each poison, or as often as the kernel case is repeated.
std::string kernel_judging(const Case& instance);

// Returns shell lines that run `command` and check it against the program case's expectations.
std::string program_judging(const Case& instance, std::string_view test, const std::string& command);

std::string repro_readme(const Suspect& suspect, const Reproducer& reproducer);

}  // namespace warpcheck
