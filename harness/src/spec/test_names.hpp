#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"

namespace warpcheck {

// The tests that names such as `case::Suite.*` choose in an instance's program, as globs. Empty if one of the names
// chooses the whole instance; nothing if none chooses any of it.
std::optional<std::vector<std::string>> tests_chosen_by(const std::vector<std::string>& names,
                                                        const std::string& instance);

// Narrows a program to the tests that the names choose.
void choose_tests(const std::vector<std::string>& names, Case& instance);

}  // namespace warpcheck
