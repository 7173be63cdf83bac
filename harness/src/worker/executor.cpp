#include "worker/executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "device/alarm.hpp"
#include "model/cuda_error.hpp"
#include "model/resources.hpp"
#include "support/files.hpp"
#include "support/system.hpp"
#include "worker/arguments.hpp"
#include "worker/snapshot.hpp"

namespace warpcheck {
namespace {

constexpr std::int64_t default_stack_bytes = 1024;
bool any_datum(const Datum&) { return true; }
bool is_symbol(const Datum& datum) { return datum.space == Datum::Space::symbol; }
bool is_changed_in_place(const Datum& datum) {
  return !datum.is_output() && datum.expect.kind != Expectation::Kind::unchanged;
}

// Returns true if a single pass could miss a fault: a stray write of the poison value itself, a write of one or two
// bytes that happen to equal the guard, or an update (such as a minimum) that leaves the guard unchanged. Several
// launches count as an update, because a later launch may update what an earlier launch wrote.
bool needs_both_poisons(const Execution& execution) {
  return execution.launches.size() > 1 || !execution.launches.at(0).loops.empty() ||
         std::ranges::any_of(execution.data, [](const Datum& datum) {
           const bool is_buffer = datum.space == Datum::Space::buffer;
           return datum.expect.where || (is_buffer && (size_of(datum.type) <= 2 || is_changed_in_place(datum)));
         });
}

}  // namespace

void Executor::use_module(SharedModule module) {
  module_ = std::move(module);
  module_is_loaded_ = false;
}

Attempt Executor::execute(Execution execution) {
  execution_ = std::move(execution);
  attempt_ = {};
  in_own_call_ = false;
  dumped_hashes_.clear();
  excess_.reset();
  order_ = launch_order(execution_.launches);
  try {
    run_passes();
    if (!attempt_.passed() && !execution_.failure_dump.empty()) dump_failure();
    note(excess_);
    launches_.clear();
    memory_.trim();
  } catch (const DeviceFault& fault) {
    attempt_.verdicts.push_back(recover_from(fault));
  } catch (const std::exception& error) {
    attempt_.verdicts.push_back(Verdict::unknown(Cause::host, error.what()));
  }
  return std::move(attempt_);
}

Verdict Executor::recover_from(const DeviceFault& fault) {
  module_is_loaded_ = false;
  try {
    const Alarm alarm(execution_.timeout);
    device_.synchronize();
  } catch (const DeviceFault&) {
    attempt_.spoiled = true;
  }
  const int error = fault.cuda_error();
  if (in_own_call_ && error != 0 && error == execution_.expect_error) return Verdict::pass();

  // Another program may have filled the GPU.
  if (error == cuda_error::out_of_memory)
    return {Status::error, Cause::host, fault.verdict.detail, fault.verdict.symptoms};
  if (error == cuda_error::ecc_uncorrectable || error == cuda_error::nvlink_uncorrectable) {
    attempt_.spoiled = true;
    return {Status::error, Cause::device_lost, fault.verdict.detail, fault.verdict.symptoms};
  }
  return fault.verdict;
}

void Executor::run_passes() {
  if (execution_.mode == Execution::Mode::load) {
    device_.load(module_.module);
    // A driver that loads lazily may not compile before it is asked for a kernel.
    device_.kernel(execution_.kernels.at(0).symbol);
    return note(Verdict::pass());
  }
  const bool bare = execution_.mode == Execution::Mode::bare;
  if (execution_.mode == Execution::Mode::checked && !execution_.expect_error) {
    run_checked_passes();
    if (attempt_.passed() && execution_.timed) run_timed_passes();
    return;
  }
  prepare_pass();
  memory_.fill(execution_.data, Poison::first, [&](const Datum& datum) { return !bare || !datum.is_output(); });
  launch_all(bare ? std::nullopt : std::optional(Poison::first));
  if (execution_.expect_error) {
    return note(Verdict::failed(Cause::no_error, fmt::format("expected {}, but every call succeeded",
                                                             cuda_error_name(*execution_.expect_error))));
  }
  if (!bare) inspect(Poison::first);
  note(Verdict::pass());
}

void Executor::note(const std::optional<Verdict>& verdict) {
  if (verdict && !attempt_.has(verdict->cause)) attempt_.verdicts.push_back(*verdict);
}

void Executor::run_checked_passes() {
  const bool is_deterministic =
      std::ranges::any_of(execution_.data, [](const Datum& datum) { return datum.expect.is_deterministic; });
  std::optional<PassInspection> before;
  for (int pass = 0;; ++pass) {
    const Poison poison = pass % 2 == 0 ? Poison::first : Poison::second;
    prepare_pass();
    memory_.fill(execution_.data, poison, any_datum);
    launch_all(poison);
    PassInspection now = inspect(poison);

    note(now.overrun());
    if (before) {
      note(now.unwritten(*before, execution_.data));
      note(before->mismatch_of_written(now));
    }
    // Where poison was seen, the next pass tells whether the kernel left it there or wrote that value.
    if (!now.saw_poison()) note(now.mismatch());
    if (before && is_deterministic && attempt_.verdicts.empty() && now.output_hash() != before->output_hash()) {
      note(Verdict::failed(Cause::mismatch,
                           fmt::format("{}: not deterministic; execution {} gave other bits than the one before",
                                       join(now.changed_since(*before, execution_.data), ", "), pass + 1)));
    }
    const bool has_failed = !attempt_.verdicts.empty();
    const bool in_doubt =
        pass == 0 ? now.saw_poison() || needs_both_poisons(execution_) : now.mismatch() && !has_failed;
    if (!in_doubt && (has_failed || pass + 1 >= execution_.repeat)) break;
    before = std::move(now);
  }
  if (attempt_.verdicts.empty()) note(Verdict::pass());
}

void Executor::run_timed_passes() {
  constexpr std::size_t fewest = 5;
  constexpr std::size_t most = 1001;
  constexpr std::size_t enough = 31;
  prepare_pass();
  memory_.fill(execution_.data, Poison::first, any_datum);
  Snapshot start(device_);
  for (const std::string& symbol : module_.variables) start.add_variable(symbol);
  for (std::size_t n = 0; n < execution_.data.size(); ++n) {
    const Datum& datum = execution_.data[n];
    if (datum.space == Datum::Space::buffer && is_changed_in_place(datum))
      start.add(memory_.addresses()[n], datum.bytes());
  }
  const auto timed_pass = [&] {
    // Reload the module only if its variables cannot be restored, because the first launch after a load is slower.
    if (module_.has_variables && module_.variables.empty()) {
      prepare_pass();
      memory_.fill(execution_.data, Poison::first, is_symbol);
    }
    start.restore();
    return launch_all(std::nullopt);
  };

  // The warm-up passes let the GPU's clock speed rise.
  for (const auto warm = deadline_after(Seconds(0.05)); Clock::now() < warm;) timed_pass();
  std::vector<double> times;
  const auto soonest = deadline_after(Seconds(0.1));
  const auto latest = deadline_after(Seconds(2));
  while (times.size() < fewest || (times.size() < most && Clock::now() < (times.size() < enough ? latest : soonest))) {
    times.push_back(timed_pass());
  }
  const PassInspection last = inspect(Poison::first);
  note(last.overrun());
  note(last.mismatch());
  if (!attempt_.passed()) return;
  std::ranges::sort(times);
  attempt_.time_ms = times[times.size() / 2];
}

void Executor::prepare_pass() {
  // __device__ variables keep their values until the module is loaded again.
  if (!module_is_loaded_ || module_.has_variables) own_call([&] { device_.load(module_.module); });
  module_is_loaded_ = true;
  launches_.clear();
  memory_.place(execution_);
  for (std::size_t n = 0; n < execution_.launches.size(); ++n) {
    const Launch& launch = execution_.launches[n];
    KernelInfo info = execution_.kernels[n];
    info.name = launch.kernel;
    Kernel kernel;
    own_call([&] { kernel = device_.kernel(info.symbol); });
    // The driver counts no stack for a kernel that recurses, which may use all that a thread has.
    if (info.callees_use_stack) kernel.local_bytes = std::max(kernel.local_bytes, default_stack_bytes);
    if (kernel.registers) attempt_.registers = std::max(attempt_.registers, info.registers = kernel.registers);
    check_resources(launch, info);
    auto views = std::make_unique<BufferViews>(device_);
    const auto make_view = [&](const Argument& view, std::size_t datum, bool as_pointer) {
      return views->make(view, execution_.data[datum], memory_.addresses()[datum], as_pointer);
    };
    try {
      auto arguments = bind_arguments(launch, info_.is_cpu() ? kernel.parameters : info.parameters, execution_.data,
                                      memory_.addresses(), make_view);
      launches_.push_back(
          {std::move(kernel), shape_of(launch, execution_.sm_count), std::move(arguments), std::move(views)});
    } catch (const InputError& error) {
      throw DeviceFault{Verdict::failed(Cause::arguments, error.what())};
    }
  }
}

// Resources are checked again on the device, because the driver's compiler does its own register allocation for PTX,
// and this GPU may have less shared memory than the target.
void Executor::check_resources(const Launch& launch, const KernelInfo& kernel) {
  if (execution_.expect_error) return;
  if (auto obstacle = launch_obstacle(launch, kernel, info_.cc)) throw DeviceFault{std::move(*obstacle)};
  excess_ = excess_ ? excess_ : broken_limit(execution_.limits, kernel);
}

double Executor::launch_all(std::optional<Poison> poison) {
  const Alarm alarm(execution_.timeout);
  for (const BoundLaunch& launch : launches_) launch.views->refresh(BufferViews::Which::all);
  if (execution_.timed) device_.start_timer();
  for (std::size_t step = 0; step < order_.size(); ++step) {
    const BoundLaunch& launch = launches_[order_[step]];
    if (step > 0) launch.views->refresh(BufferViews::Which::changing);
    // These bytes differ from an output's poison, so that a copy of them is a mismatch and not unwritten.
    if (poison) device_.poison_scratch_memory(launch.kernel, launch.shape, std::byte(*poison) ^ std::byte{0x46});
    own_call([&] { device_.launch(launch.kernel, launch.shape, launch.arguments); });
  }
  if (execution_.timed) return device_.stop_timer();
  own_call([&] { device_.synchronize(); });
  return 0;
}

void Executor::own_call(const std::function<void()>& call) {
  in_own_call_ = true;
  call();
  in_own_call_ = false;
}

PassInspection Executor::inspect(Poison poison) {
  const fs::path dump = execution_.dumped.empty() ? "" : execution_.dump_folder / std::to_string(attempt_.dumps.size());
  PassInspection inspection(execution_.data, memory_.layout(), memory_.inspect(execution_, poison, dump));
  if (inspection.mismatch())
    inspection = {execution_.data, memory_.layout(), memory_.inspect(execution_, poison, {}, Scrutiny::error_sizes)};
  attempt_.max_ulp = std::max(attempt_.max_ulp, inspection.max_ulp());
  if (attempt_.output_hash.empty()) attempt_.output_hash = inspection.output_hash();
  if (!dump.empty() && std::ranges::count(dumped_hashes_, inspection.output_hash()) == 0) {
    dumped_hashes_.push_back(inspection.output_hash());
    attempt_.dumps.push_back(dump);
  }
  return inspection;
}

// The device still holds what the failing pass left, so even a flaky failure shows its own values.
void Executor::dump_failure() {
  execution_.dumped.clear();
  std::uint64_t room = execution_.failure_dump_bytes;
  for (const bool inputs : {false, true}) {
    for (std::size_t n = 0; n < execution_.data.size(); ++n) {
      const Datum& datum = execution_.data[n];
      if ((datum.expect.kind == Expectation::Kind::unchanged) != inputs || datum.bytes() > room) continue;
      room -= datum.bytes();
      execution_.dumped.push_back(n);
    }
  }
  try {
    memory_.inspect(execution_, Poison::first, execution_.failure_dump);
  } catch (const HostError&) {
    std::error_code absent;  // a full disk loses the dump but must not change the verdict
    fs::remove_all(execution_.failure_dump, absent);
  }
}

}  // namespace warpcheck
