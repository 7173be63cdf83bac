#pragma once

#include <memory>

#include "plan/matrix.hpp"
#include "plan/static_check.hpp"
#include "run/references.hpp"

namespace warpcheck {

// A build as the lanes that share it need it.
struct BuiltCode {
  Product product;
  std::vector<Arch> archs;
  std::vector<CompiledCode> code;  // one for each arch, unless it is the CPU's
  SharedModule image;
  SharedModule pieces;  // for the driver to link, where separately compiled PTX is to run

  std::uint64_t bytes() const;
};

std::shared_ptr<const BuiltCode> load_built_code(Product product, const Build& build);

// One lane, on its way to a verdict.
struct Job {
  const Case* instance = nullptr;
  const Toolkit* toolkit = nullptr;  // null on the CPU
  Lane lane;
  std::string test;  // inside a program; empty for the case as a whole
  std::shared_ptr<const BuiltCode> built;
  StaticCheck check;

  // Of a kernel case.
  const SharedModule* module = nullptr;
  const References::Ready* ready = nullptr;
  fs::path failure_dump;  // as in Execution
  std::uint64_t failure_dump_bytes = 0;
};

// Takes a job as far as it goes without its device: a verdict, or nothing if it is ready to execute.
std::optional<Verdict> prepare_job(Job& job, References& references);
std::optional<Verdict> prepare_cpu_job(Job& job, References& references);

}  // namespace warpcheck
