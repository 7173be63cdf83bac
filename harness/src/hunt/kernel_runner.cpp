#include "hunt/kernel_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <limits>

#include "data/compare.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/compilation.hpp"
#include "toolchain/nvcc.hpp"

namespace warpcheck {
namespace {

constexpr double kernel_timeout = 10;

ValueSource packed_values(const KernelData& data) {
  const std::size_t size = size_of(data.type);
  ValueSource source{.kind = ValueSource::Kind::values, .literals = std::string(data.values.size() * size, '\0')};
  for (std::size_t n = 0; n < data.values.size(); ++n) std::memcpy(&source.literals[n * size], &data.values[n], size);
  return source;
}

Execution execution_of(const GeneratedKernel& kernel, const std::string& name) {
  using enum KernelData::Role;
  Execution execution{
      .launches = {{.kernel = name, .block = {kernel.block, 1, 1}, .grid = {std::to_string(kernel.grid), "1", "1"}}},
      .kernels = {{.symbol = name}},
      .timeout = kernel_timeout,
      .repeat = kernel.repeat};
  const auto pass = [&](Argument argument, std::size_t bytes) {
    execution.launches[0].args.push_back(std::move(argument));
    execution.kernels[0].parameters.push_back({static_cast<std::uint32_t>(bytes)});
  };
  for (const KernelData& data : kernel.data) {
    if (data.role == parameter) {
      pass({.kind = Argument::Kind::typed, .text = bits_text(data.type, data.values[0]), .type = data.type},
           size_of(data.type));
      continue;
    }
    Datum& datum =
        execution.data.emplace_back(Datum{.name = data.name, .type = data.type, .count = data.values.size()});
    execution.symbols.push_back(datum.name);
    (data.is_output() ? datum.expect.values : datum.initial) = packed_values(data);
    if (data.is_output()) datum.expect.kind = Expectation::Kind::values;
    if (data.role == zeroed_output) datum.initial = packed_values({.type = data.type, .values = Column(datum.count)});
    if (data.role == constant_memory) datum.space = Datum::Space::symbol;
    if (data.role != constant_memory) pass({.kind = Argument::Kind::buffer, .text = datum.name}, sizeof(DeviceAddress));
  }
  return execution;
}

// Finds the first wrong output in what the failing execution has dumped.
void locate(KernelFailure& failure, const Execution& execution) {
  for (std::size_t n = 0; n < execution.data.size() && failure.output.empty(); ++n) {
    const Datum& datum = execution.data[n];
    if (datum.expect.kind != Expectation::Kind::values) continue;
    const auto got = try_read_file(dumped_file(execution.failure_dump, n));
    if (!got) return;
    const Comparison comparison = compare(datum.type, {}, bytes_of(*got), bytes_of(datum.expect.values.literals), 0);
    if (comparison.differing == 0) continue;
    failure.output = datum.name;
    failure.element = comparison.first;
  }
}

// The generator cannot know how few registers ptxas can do with.
bool is_about_registers(std::string_view refusal) { return contains(refusal, "register target"); }

struct Compiled {
  std::optional<SharedModule> module;
  bool lacks_registers = false;  // if there is no module otherwise, the compiler has crashed or hung
};

Compiled compiled(std::span<const GeneratedKernel> kernels, const KernelRunner& runner) {
  runner.slots->free.acquire();
  const std::shared_ptr<void> release(nullptr, [&](void*) { runner.slots->free.release(); });
  Compilation compilation("/", runner.build_timeout, runner.toolkit->missing_stages);
  const bool is_cubin = makes_a_cubin(archs_of(runner.target, *runner.toolkit));
  std::vector<std::string> words =
      nvcc_command(*runner.toolkit, runner.target,
                   {"-w", is_cubin ? "-cubin" : "-fatbin", compilation.write("kernels.cu", source_of(kernels)), "-o",
                    compilation.scratch("image")});
  if (!is_cubin) words.emplace_back("--no-compress");
  if (!runner.ptxas_level.empty()) words.insert(words.end(), {"-Xptxas", runner.ptxas_level});
  compilation.run(std::move(words));
  BuildOutput made = compilation.finish({"image"});
  if (made.compiler_crashed) return {};
  if (made.failure != Cause::none && is_about_registers(made.log)) return {{}, true};
  if (made.failure != Cause::none)
    throw HostError(
        fmt::format("toolkit {} refuses the generated kernels:\n{}", runner.toolkit->name, shorten(made.log, 2000)));
  // Each execution sets the variables that it reads, so one load serves them all.
  return {SharedModule{digest_of(made.files.at("image")), Module{{std::move(made.files.at("image"))}}, false}};
}

Verdict execute(Station& station, const SharedModule& module, const Execution& execution) {
  const Attempt attempt = station.execute(module, execution);
  Verdict verdict = attempt.verdict();
  if (attempt.spoiled) verdict = station.ensure_worker().value_or(verdict);
  if (verdict.status == Status::error) throw HostError(verdict.detail);
  return verdict;
}

class FailureSearch {
 public:
  FailureSearch(const KernelRunner& runner, std::optional<Cause> sought, bool* has_met_one)
      : runner_(runner), sought_(sought), has_met_one_(has_met_one) {}

  // A batch that does not compile is cut into pieces, which are compiled side by side.
  void search(std::span<const GeneratedKernel> kernels, std::size_t first, const Compiled& build) {
    bool lacks_registers = build.lacks_registers;
    if (build.module) {
      const Verdict load = runner_.gpu == nullptr ? Verdict::pass() : run_each(kernels, first, *build.module);
      if (load.passed()) return;
      lacks_registers = is_about_registers(load.detail);
    }
    if (!lacks_registers) note_a_failure();
    if (kernels.size() == 1) {
      if (!lacks_registers && sought_.value_or(Cause::build) == Cause::build) failures.push_back({first, Cause::build});
      return;
    }
    const std::size_t count = std::clamp<std::size_t>(runner_.slots->count, 2, kernels.size());
    const auto start = [&](std::size_t piece) { return kernels.size() * piece / count; };
    const auto piece = [&](std::size_t n) { return kernels.subspan(start(n), start(n + 1) - start(n)); };
    std::vector<std::future<Compiled>> builds;
    for (std::size_t n = 0; n < count; ++n)
      builds.push_back(std::async(std::launch::async, compiled, piece(n), std::cref(runner_)));
    for (std::size_t n = 0; n < count && !is_done(); ++n) search(piece(n), first + start(n), builds[n].get());
  }

  std::vector<KernelFailure> failures;

 private:
  bool is_done() const { return sought_ && !failures.empty(); }
  void note_a_failure() const {
    if (has_met_one_ != nullptr) *has_met_one_ = true;
  }

  // Returns the verdict on loading the module, which the driver may have to compile.
  Verdict run_each(std::span<const GeneratedKernel> kernels, std::size_t first, const SharedModule& module) {
    const TempFolder dump;
    std::vector<Execution> executions;
    for (std::size_t n = 0; n < kernels.size() && sought_ != Cause::build; ++n) {
      Execution& execution = executions.emplace_back(execution_of(kernels[n], kernel_name(n)));
      execution.failure_dump = dump / std::to_string(n);
      execution.failure_dump_bytes = sought_ ? 0 : std::numeric_limits<std::uint64_t>::max();
    }
    const Lease lease = runner_.lease();
    Verdict load =
        execute(lease.station(), module,
                {.mode = Execution::Mode::load, .kernels = {{.symbol = kernel_name(0)}}, .timeout = kernel_timeout});
    for (std::size_t n = 0; load.passed() && n < executions.size() && !is_done(); ++n) {
      const Verdict verdict = execute(lease.station(), module, executions[n]);
      if (verdict.passed() || sought_.value_or(verdict.cause) != verdict.cause) continue;
      note_a_failure();
      locate(failures.emplace_back(KernelFailure{first + n, verdict.cause}), executions[n]);
    }
    return load;
  }

  const KernelRunner& runner_;
  std::optional<Cause> sought_;
  bool* has_met_one_;
};

}  // namespace

Lease KernelRunner::lease() const {
  // Each worker compiles its own PTX, and one can work while another's data travel.
  const std::size_t workers = (slots->count + 2) / 3;
  std::optional<Lease> spare = workers > 1 ? pool->acquire_spare(*gpu, workers) : std::nullopt;
  return spare ? std::move(*spare) : pool->acquire(*gpu, Needs::worker);
}

std::vector<KernelFailure> KernelRunner::failures_of(std::span<const GeneratedKernel> kernels,
                                                     std::optional<Cause> sought, bool* has_met_one) const {
  FailureSearch search(*this, sought, has_met_one);
  if (!kernels.empty()) search.search(kernels, 0, compiled(kernels, *this));
  return std::move(search.failures);
}

}  // namespace warpcheck
