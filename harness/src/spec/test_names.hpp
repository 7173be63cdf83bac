#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"

namespace warpcheck {

// Returns globs for the tests that names such as `case::Suite.*` choose in an instance's program. Returns an empty list
// if a name chooses the whole instance, and nullopt if no name matches the instance.
std::optional<std::vector<std::string>> tests_chosen_by(const std::vector<std::string>& names,
                                                        const std::string& instance);

bool runs_pytest(const Case& instance);
bool is_node_id(std::string_view name);
// Adds to a suite's chosen tests by a test's name, the last part of that, a glob or pytest's node id.
void choose_own_test(const std::string& name, Case& instance);

// Narrows a program to the tests that the names choose.
void choose_tests(const std::vector<std::string>& names, Case& instance);

}  // namespace warpcheck
