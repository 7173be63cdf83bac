#include "hunt/proving_ground.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "data/compare.hpp"
#include "hunt/generator/kernel_text.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/compilation.hpp"
#include "toolchain/nvcc.hpp"

namespace warpcheck {
namespace {

using Kind = KernelValue::Kind;

constexpr double kernel_timeout = 10;

ValueSource packed_values(ElementType type, const Column& column, std::size_t count, std::size_t step = 1) {
  ValueSource source{.kind = ValueSource::Kind::values, .literals = std::string(count * size_of(type), '\0')};
  const std::size_t size = size_of(type);
  for (std::size_t n = 0; n < count; ++n)
    std::memcpy(&source.literals[n * size], &column[n * step % column.size()], size);
  return source;
}

Execution execution_of(const RandomKernel& kernel, const std::string& name) {
  const std::vector<Column> columns = kernel.evaluate();
  const auto threads = static_cast<std::uint32_t>(kernel.threads());
  const std::uint32_t block = std::min<std::uint32_t>(threads, hunt_block);
  Execution execution{
      .launches = {{.kernel = name, .block = {block, 1, 1}, .grid = {std::to_string(threads / block), "1", "1"}}},
      .kernels = {{.symbol = name}},
      .timeout = kernel_timeout};
  const auto pass = [&](Argument argument, std::size_t bytes) {
    execution.launches[0].args.push_back(std::move(argument));
    execution.kernels[0].parameters.push_back({static_cast<std::uint32_t>(bytes)});
  };
  for (std::size_t n = 0; n < kernel.values.size(); ++n) {
    const KernelValue& value = kernel.values[n];
    if (value.kind == Kind::parameter)
      pass({.kind = Argument::Kind::typed, .text = bits_text(value.type, columns[n][0]), .type = value.type},
           size_of(value.type));
    if (value.kind != Kind::load && value.kind != Kind::constant_memory && !value.is_output) continue;
    Datum& datum =
        execution.data.emplace_back(Datum{.name = data_name(kernel, n), .type = value.type, .count = threads});
    execution.symbols.push_back(datum.name);
    if (value.kind == Kind::constant_memory) {
      datum.space = Datum::Space::symbol;
      datum.count = constant_elements;
      datum.initial = packed_values(value.type, columns[n], constant_elements, hunt_block);
      continue;
    }
    (value.is_output ? datum.expect.values : datum.initial) = packed_values(value.type, columns[n], threads);
    if (value.is_output) datum.expect.kind = Expectation::Kind::values;
    pass({.kind = Argument::Kind::buffer, .text = datum.name}, sizeof(DeviceAddress));
  }
  return execution;
}

// Finds the first wrong output in what the failing execution has dumped.
void locate(KernelFailure& failure, const RandomKernel& kernel, const Execution& execution) {
  for (std::size_t n = 0; n < kernel.values.size() && !failure.output; ++n) {
    if (!kernel.values[n].is_output) continue;
    const auto datum = std::ranges::find(execution.data, data_name(kernel, n), &Datum::name);
    const auto got = try_read_file(dumped_file(execution.failure_dump, datum - execution.data.begin()));
    if (!got) return;
    const Comparison comparison = compare(datum->type, {}, bytes_of(*got), bytes_of(datum->expect.values.literals), 0);
    if (comparison.differing == 0) continue;
    failure.output = n;
    failure.thread = comparison.first;
  }
}

// Returns nullopt if the compiler crashes or hangs.
std::optional<SharedModule> compiled(std::span<const RandomKernel> kernels, const ProvingGround& ground) {
  Compilation compilation("/", ground.build_timeout, ground.toolkit->missing_stages);
  const bool is_cubin = makes_a_cubin(archs_of(ground.target, *ground.toolkit));
  std::vector<std::string> words =
      nvcc_command(*ground.toolkit, ground.target,
                   {"-w", is_cubin ? "-cubin" : "-fatbin", compilation.write("kernels.cu", source_of(kernels)), "-o",
                    compilation.scratch("image")});
  if (!is_cubin) words.emplace_back("--no-compress");
  compilation.run(std::move(words));
  BuildOutput made = compilation.finish({"image"});
  if (made.compiler_crashed) return std::nullopt;
  if (made.failure != Cause::none)
    throw HostError(
        fmt::format("toolkit {} refuses the generated kernels:\n{}", ground.toolkit->name, shorten(made.log, 2000)));
  // Each execution sets the variables that it reads, so one load serves them all.
  return SharedModule{digest_of(made.files.at("image")), Module{{std::move(made.files.at("image"))}}, false};
}

Verdict execute(Station& station, const SharedModule& module, const Execution& execution) {
  const Attempt attempt = station.execute(module, execution);
  Verdict verdict = attempt.verdict();
  if (attempt.spoiled) verdict = station.ensure_worker().value_or(verdict);
  if (verdict.status == Status::error) throw HostError(verdict.detail);
  return verdict;
}

// Returns false if the driver cannot compile the module.
bool run_each(std::span<const RandomKernel> kernels, const SharedModule& module, const ProvingGround& ground,
              std::optional<Cause> sought, std::vector<KernelFailure>& failures) {
  const TempFolder dump;
  std::vector<Execution> executions;
  for (std::size_t n = 0; n < kernels.size() && sought != Cause::build; ++n) {
    Execution& execution = executions.emplace_back(execution_of(kernels[n], kernel_name(n)));
    execution.failure_dump = dump / std::to_string(n);
    execution.failure_dump_bytes = sought ? 0 : std::numeric_limits<std::uint64_t>::max();
  }
  const Lease lease = ground.lease();
  if (!execute(lease.station(), module,
               {.mode = Execution::Mode::load, .kernels = {{.symbol = kernel_name(0)}}, .timeout = kernel_timeout})
           .passed())
    return false;
  for (std::size_t n = 0; n < executions.size() && (!sought || failures.empty()); ++n) {
    const Verdict verdict = execute(lease.station(), module, executions[n]);
    if (!verdict.passed() && sought.value_or(verdict.cause) == verdict.cause)
      locate(failures.emplace_back(KernelFailure{n, verdict.cause}), kernels[n], executions[n]);
  }
  return true;
}

}  // namespace

Lease ProvingGround::lease() const {
  std::optional<Lease> spare = workers > 1 ? pool->acquire_spare(*gpu, workers) : std::nullopt;
  return spare ? std::move(*spare) : pool->acquire(*gpu, Needs::worker);
}

std::vector<KernelFailure> ProvingGround::failures_of(std::span<const RandomKernel> kernels,
                                                      std::optional<Cause> sought) const {
  std::vector<KernelFailure> failures;
  if (kernels.empty()) return failures;
  const std::optional<SharedModule> module = compiled(kernels, *this);
  if (module && (gpu == nullptr || run_each(kernels, *module, *this, sought, failures))) return failures;
  if (kernels.size() == 1)
    return sought.value_or(Cause::build) == Cause::build ? std::vector{KernelFailure{0, Cause::build}} : failures;

  const std::size_t half = kernels.size() / 2;
  failures = failures_of(kernels.first(half), sought);
  if (sought && !failures.empty()) return failures;
  for (const KernelFailure& failure : failures_of(kernels.subspan(half), sought))
    failures.emplace_back(failure).kernel += half;
  return failures;
}

}  // namespace warpcheck
