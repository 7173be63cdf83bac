// Reads `requires` and `known`.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "model/condition.hpp"
#include "spec/params.hpp"

namespace warpcheck {

// A condition as written, before its `params` have been tested against an instance.
struct WrittenCondition {
  Condition condition;
  std::vector<std::pair<std::string, std::vector<std::string>>> params;

  Condition settled(const Binding& binding) const;
};

struct WrittenKnownFailure {
  WrittenCondition when;
  std::vector<Cause> causes;
  std::string why;
  std::vector<std::string> cases;  // case names or globs, in the config only; empty for all cases
  std::filesystem::path file;      // where the entry stands, if it is among the config's
  Place place_of_cases;
  std::vector<std::string> tests;  // globs on a program's tests; empty for all tests
};

WrittenCondition read_condition(const Yaml& node, const std::vector<std::string>& allowed_keys);
std::vector<Cause> read_causes(const Yaml& entry);
WrittenKnownFailure read_known_failure(const Yaml& node, const std::vector<std::string>& allowed_keys);

// Refuses a parameter or value that the case does not have, since such a condition could never hold.
void check_condition_params(const Yaml& condition, const Params& params);

}  // namespace warpcheck
