#pragma once

#include <string>
#include <vector>

#include "triage/laboratory.hpp"

namespace warpcheck {

// How a reproducer is made and run, from within its folder.
struct ReproSteps {
  std::vector<std::vector<std::string>> builds;  // nvcc's arguments; the first compiles the device code
  std::string command;                           // runs the program; empty if the reproducer only compiles
  std::string judging;                           // shell lines that run a program, and exit 1 if it is wrong
};

// The result of building and running the reproducer on this machine.
struct Tryout {
  enum class Kind {
    wrong,
    right,
    built,   // it compiles, but was not run to a verdict
    broken,  // it does not compile, though the case does
  };

  Kind kind = Kind::built;
  std::string output;
};

std::string_view name_of(Tryout::Kind kind);

struct Reproducer {
  std::vector<std::string> files;
  ReproSteps steps;
  Tryout tryout;
};

// Writes the folder, after building the reproducer and, if the lane has a GPU, running it. The lane needs a toolkit,
// unless it is a project's, whose kernel is first captured as a case. Throws an InputError, with nothing written,
// rather than replace a file that has other contents.
Reproducer write_reproducer(Suspect suspect, Laboratory& laboratory, const fs::path& folder);

}  // namespace warpcheck
