#include "worker/execution.hpp"

#include "cpu/translation/cpu_library.hpp"
#include "support/text.hpp"

namespace warpcheck {

void Attempt::append(Attempt later) {
  later.verdicts.insert(later.verdicts.begin(), verdicts.begin(), verdicts.end());
  if (later.output.empty()) later.output = std::move(output);
  if (later.neighbours.empty()) later.neighbours = std::move(neighbours);
  later.shortage = std::max(later.shortage, shortage);
  *this = std::move(later);
}

Execution execution_of(const Case& instance, std::vector<Datum> data, int sm_count) {
  Execution execution{.data = std::move(data),
                      .launches = instance.launches,
                      .limits = instance.limits,
                      .expect_error = instance.expect_error,
                      .sm_count = sm_count,
                      .timeout = instance.timeout,
                      .repeat = instance.repeat,
                      .timed = instance.timed,
                      .has_known_failures = !instance.known.empty()};
  for (const Datum& datum : execution.data) {
    if (datum.expect.kind == Expectation::Kind::check) execution.dumped.push_back(execution.symbols.size());
    execution.symbols.push_back(datum.name);
  }
  for (const Launch& launch : instance.launches) execution.kernels.push_back({.symbol = launch.kernel});
  return execution;
}

SharedModule cpu_module(const Product& cpu_library) {
  const Blob& blob = cpu_library.files.at(std::string(cpu_library_file));
  Module module{{read_blob(blob)}};
  // The last two are the symbols of `new` and `new[]`.
  for (const char* allocator : {"malloc", "_Znwm", "_Znam"}) module.uses_heap |= contains(module.pieces[0], allocator);
  return {blob.digest, std::move(module)};
}

}  // namespace warpcheck
