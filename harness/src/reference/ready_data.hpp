#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "reference/cpu_workers.hpp"
#include "toolchain/product.hpp"
#include "worker/execution.hpp"

namespace warpcheck {

// A case's data with every reference computed, or a verdict that says why a reference could not be computed.
struct ReadyData {
  Verdict verdict;
  std::vector<Datum> data;
};

struct ReferenceInputs {
  const Product* formulas = nullptr;  // null if the case has no formulas
  // Computes the outputs whose reference is the kernel's own source. If it is null, as on the device `cpu`, those
  // outputs get no expected values.
  const Product* cpu_library = nullptr;
  int cuda_arch = 0;
  int sm_count = 0;
};

// Returns error/reference if one of the products in `inputs` did not compile.
std::optional<Verdict> compile_error_of(const Case& instance, const ReferenceInputs& inputs);

ReadyData prepare_data(const Case& instance, const ReferenceInputs& inputs, const Cache& cache, CpuWorkers& cpu);

// Applies the case's `check`s to the outputs that a pass dumped.
// An element that differs in `other_dump`, which had another poison, is unwritten and is passed over.
Verdict apply_checks(const Case& instance, const std::vector<Datum>& data, const ReferenceInputs& inputs,
                     const fs::path& dump, const fs::path& other_dump = {});

}  // namespace warpcheck
