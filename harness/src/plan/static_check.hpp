#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"
#include "toolchain/compiled_code.hpp"

namespace warpcheck {

// A case held against its compiled code, which needs no GPU.
struct StaticCheck {
  Verdict verdict;
  std::vector<KernelInfo> kernels;   // one for each launch; for a build-only case, all
  std::vector<std::string> symbols;  // one for each datum; empty for a buffer

  // Fills in registers, spill_bytes and code_hash.
  void describe_code(Result& result) const;
};

// `cc` is that of the GPU that would run it, or 0.
StaticCheck check_statically(const Case& instance, const CompiledCode& code, int cc);

}  // namespace warpcheck
