#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "toolchain/product.hpp"
#include "worker/execution.hpp"

namespace warpcheck {

// A case's data with every reference computed, or why one could not be.
struct ReadyData {
  Verdict verdict;
  std::vector<Datum> data;
};

struct ReferenceInputs {
  const Product* formulas = nullptr;  // if the case has any
  // For outputs whose reference is the kernel's own source. Without it they stay unresolved, as on the device `cpu`.
  const Product* cpu_library = nullptr;
  int cuda_arch = 0;
  int sm_count = 0;
};

bool needs_cpu_run(const Case& instance);

ReadyData prepare_data(const Case& instance, const ReferenceInputs& inputs, const Cache& cache);

// Applies the case's `check`s to the outputs that a pass dumped.
Verdict apply_checks(const Case& instance, const std::vector<Datum>& data, const ReferenceInputs& inputs,
                     const fs::path& dump);

}  // namespace warpcheck
