#pragma once

#include <algorithm>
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

// Returns a glob that matches none of the tests, or else an empty string. The three globs of a node id count as one.
inline std::string first_unmatched(const std::vector<std::string>& globs, const std::vector<std::string>& tests) {
  for (auto glob = globs.begin(); glob != globs.end();) {
    const bool is_node_id = globs.end() - glob >= 3 && glob[1] == *glob + ".*" && glob[2] == *glob + "[*";
    const std::vector<std::string> alike(glob, glob + (is_node_id ? 3 : 1));
    if (std::ranges::none_of(tests, [&](const std::string& test) { return any_glob_matches(alike, test); }))
      return *glob;
    glob += std::ssize(alike);
  }
  return {};
}

}  // namespace warpcheck
