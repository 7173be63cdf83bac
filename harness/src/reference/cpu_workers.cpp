#include "reference/cpu_workers.hpp"

#include <algorithm>

#include "cpu/execution/cpu_device.hpp"
#include "cpu/translation/cpu_library.hpp"
#include "support/errors.hpp"
#include "support/memory_budget.hpp"
#include "support/system.hpp"

namespace warpcheck {

CpuWorkers::Loaded CpuWorkers::worker_for(const Product& library) {
  const Digest& id = library.files.at(std::string(cpu_library_file)).digest;
  {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(idle_, id, [](const Loaded& loaded) { return loaded.module.id; });
    if (found != idle_.end()) {
      Loaded loaded = std::move(*found);
      idle_.erase(found);
      return loaded;
    }
  }
  Loaded fresh{cpu_module(library), std::make_unique<Worker>(host_as_device())};
  if (const Health health = fresh.worker->open(host_as_device()); !health.complaint.empty())
    throw HostError(health.complaint);
  return fresh;
}

Attempt CpuWorkers::execute(const Product& library, Execution execution) {
  // A worker keeps the memory of its largest case, which the budget would not count once the worker is idle.
  constexpr std::uint64_t most_bytes_kept = 4 << 20;
  const std::uint64_t bytes = total_bytes(execution.data);
  const MemoryBudget::Share share = reference_memory().reserve(bytes);

  Loaded loaded = worker_for(library);
  Attempt attempt = loaded.worker->execute(loaded.module, std::move(execution));
  if (!attempt.passed() || bytes > most_bytes_kept) return attempt;
  const std::lock_guard lock(mutex_);
  idle_.push_front(std::move(loaded));
  if (idle_.size() > core_count()) {
    loaded = std::move(idle_.back());  // so that its process is ended outside the lock
    idle_.pop_back();
  }
  return attempt;
}

}  // namespace warpcheck
