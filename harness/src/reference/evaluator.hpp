#pragma once

#include <string>
#include <vector>

#include "model/result.hpp"
#include "reference/formula.hpp"
#include "support/files.hpp"
#include "support/system.hpp"

namespace warpcheck {

struct FormulaCall {
  Formula formula;
  std::string function;
  fs::path out;  // for its packed values
  fs::path got;  // the values that a `check` looks at
};

// Formulas to compute in order, in a process of their own: they are a user's code, and may crash or hang.
struct Evaluation {
  fs::path library;
  std::vector<Datum> data;
  std::vector<FormulaCall> calls;
  int cuda_arch = 0;
};

// Passes if all the files were written. Waits until the evaluations under way leave it room in memory.
Verdict evaluate_apart(const Evaluation& evaluation, Seconds timeout);

// That process. `request` is the file that evaluate_apart wrote.
void evaluate_here(const fs::path& request);

}  // namespace warpcheck
