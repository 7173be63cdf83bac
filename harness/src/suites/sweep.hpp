#pragma once

#include "suites/framework.hpp"

namespace warpcheck {

// Runs each chosen test once, and starts the framework again for the tests that a crash, a hang or a broken context has
// left without a verdict. `listed` is what Framework::list() gave. The listener hears last of any fault that is no one
// test's doing, under the empty name.
void sweep(const ProgramLane& lane, Framework& framework, const std::optional<std::vector<std::string>>& listed,
           const TestChoice& choice, const Crowd& crowd, const Sanitizer* sanitizer, const Session::Listener& listener);

}  // namespace warpcheck
