#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace warpcheck {

// Which of a program's tests are to run.
struct TestChoice {
  std::vector<std::string> globs;  // from the command line; empty for all
  std::optional<std::set<std::string>> only;
  std::set<std::string> except;

  bool wants(const std::string& test) const {
    return !except.contains(test) && (!only || only->contains(test)) &&
           (globs.empty() || any_glob_matches(globs, test));
  }
};

}  // namespace warpcheck
