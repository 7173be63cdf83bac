#include "run/jit_helpers.hpp"

#include <algorithm>

#include "support/errors.hpp"
#include "support/interrupt.hpp"

namespace warpcheck {

// A context takes about 0.5 GiB, so the helpers together take less than a tenth of a GPU's memory.
std::size_t JitHelpers::most_helpers(const DeviceInfo& device) const {
  constexpr std::uint64_t bytes_a_helper = std::uint64_t{6} << 30;
  return device.is_exclusive
             ? 0
             : device.memory / bytes_a_helper / std::ranges::count(devices_, device.id, &DeviceInfo::id);
}

void JitHelpers::compile(const Job& job) {
  const DeviceInfo& device = *job.lane.device;

  const std::size_t most = most_helpers(device);
  if (most == 0) return;

  std::unique_lock lock(mutex_);
  Team& team = teams_[&device];
  freed_.wait(lock, [&] { return team.busy < most; });
  if (team.is_refused || bans_ > 0) return;
  std::unique_ptr<Worker> helper;
  if (!team.idle.empty()) {
    helper = std::move(team.idle.back());
    team.idle.pop_back();
  }
  ++team.busy;
  lock.unlock();

  bool is_refused = false;
  bool is_interrupted = false;
  try {
    if (!helper) is_refused = !(helper = std::make_unique<Worker>(device))->open(device).complaint.empty();
    if (is_refused ||
        helper
            ->execute(*job.module,
                      {.mode = Execution::Mode::load, .kernels = job.check.kernels, .timeout = job.instance->timeout})
            .spoiled)
      helper.reset();
  } catch (const HostError&) {
    is_refused = true;
  } catch (const Interrupted&) {
    is_interrupted = true;
  }

  lock.lock();
  --team.busy;
  team.is_refused |= is_refused;
  if (helper && !is_refused && !is_interrupted) team.idle.push_back(std::move(helper));
  freed_.notify_all();
  if (is_interrupted) throw Interrupted();
}

std::shared_ptr<void> JitHelpers::keep_off_the_gpus() {
  std::unique_lock lock(mutex_);
  ++bans_;
  freed_.wait(lock,
              [&] { return std::ranges::all_of(teams_, [](const auto& team) { return team.second.busy == 0; }); });
  for (auto& [device, team] : teams_) team.idle.clear();
  return {this, [this](void*) {
            const std::lock_guard lifting(mutex_);
            --bans_;
          }};
}

}  // namespace warpcheck
