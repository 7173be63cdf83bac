#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"
#include "toolchain/compiled_code.hpp"

namespace warpcheck {

// The result of checking a case against its compiled code. The check needs no GPU.
struct StaticCheck {
  Verdict verdict = Verdict();
  bool only_exceeds_limits = false;
  std::vector<KernelInfo> kernels;   // one for each launch; every kernel if this is not a kernel case
  std::vector<std::string> symbols;  // one for each datum; empty for a buffer

  // Fills in registers, spill_bytes and code_hash.
  void describe_code(Result& result) const;
};

// `cc` is the compute capability of the GPU that would run the case, or 0 if there is no such GPU.
StaticCheck check_statically(const Case& instance, const CompiledCode& code, int cc);

}  // namespace warpcheck
