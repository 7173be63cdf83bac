// Reads `requires` and `known`.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/condition.hpp"
#include "spec/params.hpp"

namespace warpcheck {

// A condition before it meets an instance.
struct WrittenCondition {
  Condition condition;
  std::vector<std::pair<std::string, std::vector<std::string>>> params;

  Condition settled(const Binding& binding) const;
};

struct WrittenKnownFailure {
  WrittenCondition when;
  std::vector<Cause> causes{Cause::mismatch};
  std::string why;
  std::vector<std::string> cases;  // of an entry in the config; empty for all
  std::vector<std::string> tests;  // within a program; empty for all
};

WrittenCondition read_condition(const Yaml& node, const std::vector<std::string>& allowed_keys);
WrittenKnownFailure read_known_failure(const Yaml& node, const std::vector<std::string>& allowed_keys);

// Refuses a parameter or value that the case does not have, since such a condition could never hold.
void check_condition_params(const Yaml& condition, const Params& params);

}  // namespace warpcheck
