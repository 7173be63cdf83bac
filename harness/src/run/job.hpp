#pragma once

#include <memory>
#include <span>

#include "plan/matrix.hpp"
#include "plan/static_check.hpp"
#include "run/references.hpp"
#include "toolchain/external/external_build.hpp"

namespace warpcheck {

// A build's product, loaded once and shared by all the lanes that use it.
struct BuiltCode {
  Product product;
  std::vector<Arch> archs;
  std::vector<CompiledCode> code;  // one for each arch; empty for a CPU library
  SharedModule image;
  SharedModule pieces;  // separately compiled PTX, for the driver to link
  // The following are set for a project's own build.
  std::optional<ExternalBuild> external;
  Build order;
  std::optional<Toolkit> own_toolkit;  // which the project has chosen in place of the order's

  std::uint64_t bytes() const;
};

std::shared_ptr<const BuiltCode> load_built_code(Product product, const Build& build,
                                                 std::span<const Toolkit> installed = {});

// One lane, on its way to a verdict.
struct Job {
  const Case* instance = nullptr;
  const Toolkit* toolkit = nullptr;  // null on the CPU, and for a command as it is installed
  Lane lane;
  std::vector<Lane> stand_ins;  // under --spread, the lanes on the other cards of its model
  std::shared_ptr<const BuiltCode> built;
  StaticCheck check;
  std::optional<Verdict> excess;  // a broken limit, if the job is executed all the same

  // The remaining fields are used only by kernel cases.
  const SharedModule* module = nullptr;
  bool uses_jit = false;
  const References::Ready* ready = nullptr;
  fs::path failure_dump;  // see Execution::failure_dump
  std::uint64_t failure_dump_bytes = 0;
  bool dumps_a_pass = false;  // `failure_dump` gets the data that a `check` has examined, whatever the verdict

  // Also makes the lane name the compiler and the archs that a project has chosen, where the user has named none.
  void use(std::shared_ptr<const BuiltCode> code);
  // Returns this job on the card of another lane.
  Job moved_to(const Lane& other) const;
  MacroFlags macros_for(const Arch& arch) const;
};

Verdict build_failure_of(const Product& product, const Case& instance);

// Does the steps of a job that need no device. Returns the verdict if the job ends there, or nullopt if the job is
// ready to execute.
std::optional<Verdict> prepare_job(Job& job, References& references);

}  // namespace warpcheck
