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
  fs::path out;  // the file that receives the formula's packed values
  fs::path got;  // the file of output values that a `check` examines
};

// Formulas to compute in order. They run in a separate process, because they are user code and may crash or hang.
struct Evaluation {
  fs::path library;
  std::vector<Datum> data;
  std::vector<FormulaCall> calls;
  int cuda_arch = 0;
};

// Runs the evaluation in a child process, after waiting for other evaluations to leave enough memory. The verdict is a
// pass if every output file was written.
Verdict evaluate_apart(const Evaluation& evaluation, Seconds timeout);

// The main function of the evaluator process. `request` is the file that evaluate_apart() wrote.
void evaluate_here(const fs::path& request);

}  // namespace warpcheck
