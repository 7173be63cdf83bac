#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "model/case.hpp"
#include "model/lane_verdict.hpp"
#include "support/hash.hpp"
#include "toolchain/product.hpp"
#include "worker/pass_setup.hpp"

namespace warpcheck {

struct SharedModule {
  Digest id;
  Module module;
  bool has_variables = true;  // if false, one load can serve many executions
  // The symbols of the module's variables, if restoring their initial values is equivalent to reloading the module.
  // Otherwise the list is empty.
  std::vector<std::string> variables;
};

// All that a worker needs to execute a case and judge it.
struct Execution {
  enum class Mode {
    checked,
    load,       // only loads the module, so that the driver compiles its PTX
    capture,    // one pass that only dumps: the CPU run as a reference
    unfenced,   // checked passes with wide margins in place of fences
    one_fence,  // unchecked passes with wide margins, and no fence but `fence`
    bare,       // one pass, each buffer an allocation of its own, with no guards, poison or checks: for a sanitizer
  };

  Mode mode = Mode::checked;
  Zone fence;
  std::vector<Datum> data;           // every formula for their values is already evaluated
  std::vector<std::string> symbols;  // the module's name for each datum that is a symbol
  std::vector<Launch> launches;
  std::vector<KernelInfo> kernels;  // one for each launch
  Limits limits;
  std::optional<int> expect_error;
  int sm_count = 0;
  double timeout = 0;
  int repeat = 1;
  bool timed = false;
  bool has_known_failures = false;

  // The indices of the data that each pass dumps. A dump is a folder below dump_folder with a file of packed elements
  // for each datum, named after its index.
  std::vector<std::size_t> dumped;
  std::filesystem::path dump_folder;
  // After a failure that leaves the device usable, as much of the data as fits in these bytes is dumped here.
  std::filesystem::path failure_dump;
  std::uint64_t failure_dump_bytes = 0;
};

// What a test seems to have run out of.
enum class Shortage { none, gpu_memory, host };

struct Attempt {
  static Attempt of(Verdict verdict) { return {{std::move(verdict)}}; }

  // Returns the attempt's verdict, with no regard to `known`.
  Verdict verdict() const { return fold_verdicts({&verdicts, 1}); }
  bool passed() const { return !verdicts.empty() && std::ranges::all_of(verdicts, &Verdict::passed); }
  bool has(Cause cause) const { return std::ranges::count(verdicts, cause, &Verdict::cause) > 0; }
  // Keeps the verdicts of both, and the measurements of the later one.
  void append(Attempt later);

  VerdictList verdicts;  // after a CUDA error, the worker's detail says only when the error came
  std::optional<std::int64_t> max_ulp;
  std::string output_hash;
  std::optional<std::int64_t> registers;
  std::optional<double> time_ms;
  std::optional<double> duration_ms;  // of a program or a test, as are the next two
  std::string output;
  int retries = 0;                      // how often its framework tried it again
  std::vector<std::string> neighbours;  // some of the tests that ran at the same time
  Shortage shortage = Shortage::none;
  double gpu_share = 0;                      // of the GPU's memory, as far as it is known
  std::vector<std::filesystem::path> dumps;  // one folder for each distinct output, in pass order
  bool spoiled = false;                      // the worker is unusable and must be replaced
  bool is_confirmed = false;                 // the failure has already shown in a second process
};

// Returns an execution that names kernels and symbols as the case writes them, which is the form that the CPU device
// takes. The execution dumps the data that a `check` needs.
Execution execution_of(const Case& instance, std::vector<Datum> data, int sm_count);
SharedModule cpu_module(const Product& cpu_library);

inline std::filesystem::path dumped_file(const std::filesystem::path& dump, std::size_t datum) {
  return dump / std::to_string(datum);
}

}  // namespace warpcheck
