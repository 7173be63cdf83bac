#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"

namespace warpcheck {

// One piece of host C++ in a case.
struct Formula {
  enum class Role { initial, expected, where, check };
  enum class Form {
    element,  // an expression for element i
    whole,    // statements that fill `self`
    run,      // statements that change copies of the data; all the formulas of this form in a case are one call
  };

  std::size_t datum = 0;
  Role role = Role::initial;
  Form form = Form::element;
  Code code;
  std::string label;                // "expect.out.expr"
  std::vector<std::size_t> inputs;  // the indices of the data that the code mentions

  bool gives_truth() const { return role == Role::where || role == Role::check; }
};

// Returns a case's formulas in evaluation order: those for initial values come first, and each formula follows the
// formulas whose values it may read.
std::vector<Formula> formulas_of(const Case& instance);

bool uses_cuda_arch(const Case& instance);

}  // namespace warpcheck
