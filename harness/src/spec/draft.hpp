// The files that `warpcheck init` writes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/kernel.hpp"

namespace warpcheck {

std::string_view first_config();
std::string_view first_case();

struct DraftSource {
  std::string path;  // as the case should write it
  std::string text;
  std::vector<std::string> flags;
  std::string target;  // empty: those of the run
};

// A case that launches the kernel on random data and compares it with its run on the CPU. The compiler gives the
// parameters' types; their names and the sizes are guessed from the text.
std::string draft_case(const KernelInfo& kernel, const DraftSource& source);

}  // namespace warpcheck
