#include "worker/executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "device/alarm.hpp"
#include "model/cuda_error.hpp"
#include "model/resources.hpp"
#include "support/files.hpp"
#include "support/system.hpp"
#include "worker/arguments.hpp"
#include "worker/inquiry.hpp"
#include "worker/snapshot.hpp"

namespace warpcheck {
namespace {

constexpr std::int64_t default_stack_bytes = 1024;

bool is_changed_in_place(const Datum& datum) {
  return !datum.is_output() && datum.expect.kind != Expectation::Kind::unchanged;
}

// The first pass has no fences, so that a near miss is found in a guard zone, with its index and without the loss of
// the process. The next two put the fences at the buffers' ends and at their starts.
constexpr std::array<std::optional<Zone::Part>, 3> fenced_sides{std::nullopt, Zone::Part::after, Zone::Part::before};

// An access that strays further than this is taken for a wild pointer. Many buffers share a limit of about 2 GiB.
std::uint64_t widest_margin(const std::vector<Datum>& data) {
  return std::uint64_t{data.size() <= 16 ? 64U : 4U} << 20;
}

}  // namespace

void Executor::use_module(SharedModule module) {
  module_ = std::move(module);
  module_is_fresh_ = false;
}

Attempt Executor::execute(Execution execution) {
  execution_ = std::move(execution);
  attempt_ = {};
  in_own_call_ = false;
  dumped_hashes_.clear();
  excess_.reset();
  poisons_ = std::ranges::any_of(execution_.data, may_hold_any_type) ? poisons_for_any_type : poisons_for_one_type;
  module_is_fresh_ = module_is_fresh_ && !module_.has_variables;
  memory_.begin_case();
  order_ = launch_order(execution_.launches);
  try {
    run_passes();
    if (!attempt_.passed()) dump_failure();
    note(excess_);
    launches_.clear();
    memory_.trim();
  } catch (const DeviceFault& fault) {
    attempt_.verdicts.push_back(recover_from(fault));
  } catch (const InputError& error) {
    attempt_.verdicts.push_back(Verdict::unknown(Cause::reference, error.what()));
  } catch (const std::exception& error) {
    attempt_.verdicts.push_back(Verdict::unknown(Cause::host, error.what()));
  }
  return std::move(attempt_);
}

Verdict Executor::recover_from(const DeviceFault& fault) {
  module_is_fresh_ = false;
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
  if (execution_.mode == Execution::Mode::unfenced) return run_checked_passes();
  if (execution_.mode == Execution::Mode::one_fence) return run_passes_at_fence();
  if (execution_.mode == Execution::Mode::checked && !execution_.expect_error) {
    run_checked_passes();
    if (attempt_.passed() && execution_.timed) run_timed_passes();
    return;
  }
  run_pass({});
  if (execution_.expect_error) {
    return note(Verdict::failed(Cause::no_error, fmt::format("expected {}, but every call succeeded",
                                                             cuda_error_name(*execution_.expect_error))));
  }
  if (execution_.mode == Execution::Mode::capture) inspect_and_record(Scrutiny::verdict);
  note(Verdict::pass());
}

void Executor::note(const std::optional<Verdict>& verdict) {
  if (verdict && !attempt_.has(verdict->cause)) attempt_.verdicts.push_back(*verdict);
}

PassSetup Executor::setup_of_pass(std::size_t pass) const {
  PassSetup setup{.poison = static_cast<Poison>(pass % poisons_)};
  if (execution_.mode == Execution::Mode::checked) setup.fenced_side = fenced_sides[pass % fenced_sides.size()];
  if (execution_.mode == Execution::Mode::one_fence) {
    setup.fenced_side = execution_.fence.part;
    setup.only_fenced_datum = execution_.fence.datum;
  }
  return setup;
}

void Executor::run_passes_at_fence() {
  for (std::size_t pass = 0; pass < poisons_; ++pass) run_pass(setup_of_pass(pass));
  note(Verdict::pass());
}

void Executor::run_checked_passes() {
  const bool is_deterministic =
      std::ranges::any_of(execution_.data, [](const Datum& datum) { return datum.expect.is_deterministic; });
  const PassRunner run_for_inquiry = [&](const PassSetup& setup, Scrutiny scrutiny) {
    run_pass(setup);
    return scrutiny == Scrutiny::poison ? inspect_and_record(scrutiny) : inspect(scrutiny);
  };
  std::optional<PassInspection> first;
  bool varies_by_chance = false;
  for (std::size_t pass = 0; pass < std::max<std::size_t>(poisons_, execution_.repeat); ++pass) {
    run_pass(setup_of_pass(pass));
    const PassInspection now = inspect_and_record(Scrutiny::verdict);
    const bool has_failed = now.overrun() || now.mismatch();
    const std::set<std::size_t> changed = now.changed_since(first ? *first : first.emplace(now));
    if (!has_failed && (changed.empty() || varies_by_chance)) continue;

    if (has_failed || is_deterministic) dump_failure();
    attempt_.verdicts = inquire(execution_.data, now, poisons_, run_for_inquiry);
    if (is_deterministic && attempt_.verdicts.empty()) {
      note(Verdict::failed(Cause::mismatch,
                           fmt::format("{}: not deterministic; execution {} gave other bits than the first",
                                       names_of(changed, execution_.data), pass + 1)));
    }
    varies_by_chance = attempt_.verdicts.empty();
    if (varies_by_chance) continue;
    // A failure that is known must not hide a stray access, which is otherwise not worth the process.
    while (execution_.has_known_failures && !attempt_.has(Cause::overrun) && ++pass < fenced_sides.size())
      run_pass(setup_of_pass(pass));
    return;
  }
  note(Verdict::pass(first.value().largest_errors()));
}

void Executor::run_timed_passes() {
  constexpr std::size_t fewest = 5;
  constexpr std::size_t most = 1001;
  constexpr std::size_t enough = 31;
  prepare_pass({});
  // Reload the module only if its variables cannot be restored, because the first launch after a load is slower.
  const bool reloads = module_.has_variables && module_.variables.empty();
  Snapshot start(device_);
  if (!reloads) {
    for (const std::string& symbol : module_.variables) start.add_variable(symbol);
    for (std::size_t n = 0; n < execution_.data.size(); ++n) {
      const Datum& datum = execution_.data[n];
      if (datum.space == Datum::Space::buffer && is_changed_in_place(datum))
        start.add(memory_.addresses()[n], datum.bytes());
    }
  }
  const auto timed_pass = [&] {
    reloads ? prepare_pass({}) : start.restore();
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
  const PassInspection last = inspect_and_record(Scrutiny::verdict);
  note(last.overrun());
  note(last.mismatch());
  if (!attempt_.passed()) return;
  std::ranges::sort(times);
  attempt_.time_ms = times[times.size() / 2];
}

bool Executor::pass_spends_module() const {
  const auto is_listed = [&](const std::string& variable) {
    return std::ranges::count(execution_.symbols, variable) > 0;
  };
  return module_.module.uses_heap ||
         (module_.has_variables && (module_.variables.empty() || !std::ranges::all_of(module_.variables, is_listed)));
}

void Executor::run_pass(PassSetup setup) {
  // These modes must outlive a stray access. A reference must, so that the GPU gets to report the access.
  using enum Execution::Mode;
  if (execution_.mode == unfenced || execution_.mode == one_fence || execution_.mode == capture)
    setup.margin_bytes = widest_margin(execution_.data);
  prepare_pass(setup);
  launch_all(execution_.mode == bare ? std::nullopt
                                     : std::optional(scratch_poison_word(setup.poison_at({Zone::Part::scratch}))));
}

void Executor::prepare_pass(const PassSetup& setup) {
  launches_.clear();
  if (!module_is_fresh_) own_call([&] { device_.load(module_.module); });
  module_is_fresh_ = !pass_spends_module();
  memory_.place(execution_, setup);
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
      auto arguments =
          bind_arguments(launch, info_.is_cpu() ? kernel.parameters : info.parameters, execution_.data,
                         memory_.addresses(), make_view, scratch_poison_word(setup.poison_at({Zone::Part::scratch})));
      launches_.push_back(
          {std::move(kernel), shape_of(launch, execution_.sm_count), std::move(arguments), std::move(views)});
    } catch (const InputError& error) {
      throw DeviceFault{Verdict::failed(Cause::arguments, error.what())};
    }
  }
  memory_.fill(execution_, setup);
}

// Resources are checked again on the device, because the driver's compiler does its own register allocation for PTX,
// and this GPU may have less shared memory than the target.
void Executor::check_resources(const Launch& launch, const KernelInfo& kernel) {
  if (execution_.expect_error) return;
  if (auto obstacle = launch_obstacle(launch, kernel, info_.cc)) throw DeviceFault{std::move(*obstacle)};
  excess_ = excess_ ? excess_ : broken_limit(execution_.limits, kernel);
}

double Executor::launch_all(std::optional<std::uint32_t> poison) {
  const Alarm alarm(execution_.timeout);
  for (const BoundLaunch& launch : launches_) launch.views->refresh(BufferViews::Which::all);
  if (execution_.timed) device_.start_timer();
  for (std::size_t step = 0; step < order_.size(); ++step) {
    const BoundLaunch& launch = launches_[order_[step]];
    if (step > 0) launch.views->refresh(BufferViews::Which::changing);
    own_call([&] {
      if (device_.launch(launch.kernel, launch.shape, launch.arguments, poison)) poisons_ = poisons_for_any_type;
    });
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

PassInspection Executor::inspect(Scrutiny scrutiny) {
  return {execution_.data, memory_.layout(), memory_.inspect(execution_, scrutiny)};
}

PassInspection Executor::inspect_and_record(Scrutiny scrutiny) {
  PassInspection inspection = inspect(scrutiny);
  if (inspection.mismatch() && scrutiny == Scrutiny::verdict) inspection = inspect(Scrutiny::error_sizes);
  attempt_.max_ulp = std::max(attempt_.max_ulp, inspection.max_ulp());
  if (attempt_.output_hash.empty()) attempt_.output_hash = inspection.output_hash();
  if (!execution_.dumped.empty() && dumped_hashes_.insert(inspection.output_hash()).second) {
    attempt_.dumps.push_back(execution_.dump_folder / std::to_string(attempt_.dumps.size()));
    memory_.dump(execution_.dumped, attempt_.dumps.back());
  }
  return inspection;
}

// Only the first call dumps, while the device still holds what the failing pass left. So even a flaky failure shows its
// own values.
void Executor::dump_failure() {
  const fs::path folder = std::exchange(execution_.failure_dump, {});
  if (folder.empty()) return;
  std::vector<std::size_t> chosen;
  std::uint64_t room = execution_.failure_dump_bytes;
  for (const bool inputs : {false, true}) {
    for (std::size_t n = 0; n < execution_.data.size(); ++n) {
      const Datum& datum = execution_.data[n];
      if ((datum.expect.kind == Expectation::Kind::unchanged) != inputs || datum.bytes() > room) continue;
      room -= datum.bytes();
      chosen.push_back(n);
    }
  }
  try {
    memory_.dump(chosen, folder);
  } catch (const HostError&) {
    std::error_code absent;  // a full disk loses the dump but must not change the verdict
    fs::remove_all(folder, absent);
  }
}

}  // namespace warpcheck
