#include "hunt/hunt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "gpus/gpu_pool.hpp"
#include "hunt/shrink.hpp"
#include "model/compatibility.hpp"
#include "model/lane_key.hpp"
#include "spec/discovery.hpp"
#include "spec/project.hpp"
#include "support/errors.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "support/work_queue.hpp"
#include "toolchain/toolkit_search.hpp"

namespace warpcheck {
namespace {

// A batch compiles in seconds, and finding the kernel that hangs the compiler costs this at each halving.
constexpr double longest_compile = 60;

// Reads the project's cases, and what earlier hunts have left in the folder.
std::vector<Case> cases_known_to(const Config& config, const fs::path& folder) {
  std::vector<std::string> wanted;
  for (const fs::path& place : config.cases) {
    if (!find_case_files(config, place).empty()) wanted.push_back(place);
  }
  std::vector<Case> cases = wanted.empty() ? std::vector<Case>() : load_cases(config, wanted);
  for (const CaseFile& file : find_case_files(config, folder))
    std::ranges::move(load_case_file({}, file.path, file.name), std::back_inserter(cases));
  return cases;
}

class Hunt {
 public:
  Hunt(const HuntRequest& request, const Config& config, const HuntObserver& observer)
      : request_(request), observer_(observer), workload_(config) {
    choose_matrix();
    for (const Toolkit& toolkit : workload_.matrix.toolkits) {
      for (const Target& target : targets_of({}, workload_.matrix)) add_grounds(toolkit, target);
    }
    if (grounds_.empty()) throw HostError("no chosen GPU and driver can run the chosen toolkits and targets");
    if (request.kernels && *request.kernels < grounds_.size())
      throw InputError(
          fmt::format("--kernels must be at least {}, one for each toolkit, target, GPU and driver", grounds_.size()));
    bugs_.emplace(cases_known_to(config, request.folder), lanes_, request.folder);
  }

  HuntOutcome run() {
    make_folders(request_.folder);
    observer_.started(lanes_);
    deadline_ = request_.duration ? deadline_after(*request_.duration) : Clock::time_point::max();
    queue_batch(0);
    tasks_.finish();
    outcome_.bugs = bugs_->met();
    return outcome_;
  }

 private:
  void choose_matrix() {
    const Config& config = workload_.config;
    ToolkitChoice toolkits = choose_toolkits(config.toolkits, request_.selection.toolkits, workload_.compilers.builds);
    const DeviceChoice& devices = pool_.emplace(config, request_.selection).choice();
    toolkits.gaps.insert(toolkits.gaps.end(), devices.gaps.begin(), devices.gaps.end());
    if (toolkits.toolkits.empty() && toolkits.gaps.empty()) toolkits.gaps.emplace_back("no CUDA toolkit was found");
    if (!toolkits.gaps.empty()) throw HostError(join(toolkits.gaps, "\n"));
    workload_.matrix = {std::move(toolkits.toolkits),
                        request_.selection.archs.empty() ? config.archs : parse_targets(request_.selection.archs),
                        devices.devices};
  }

  void add_grounds(const Toolkit& toolkit, const Target& target) {
    const Case any{.launches = {{}}};
    for (const Lane& lane : lanes_of(any, toolkit, target, workload_.matrix.devices)) {
      if (lane.skip || (lane.device == nullptr && !std::ranges::all_of(workload_.matrix.devices, &DeviceInfo::is_cpu)))
        continue;
      if (lane.device != nullptr) {
        const Arch arch = arch_to_load(archs_of(target, toolkit), lane.device->cc).value();
        if (!driver_shortfall(toolkit.version, arch.form, "", *lane.device).empty()) continue;
      }
      grounds_.push_back({&toolkit, target, lane.device, &*pool_, (request_.jobs + 2) / 3,
                          Seconds(std::min(workload_.config.build_timeout, longest_compile))});
      lanes_.push_back(lane.result);
    }
  }

  // A stop signal or a fault of the host ends the hunt, which still reports what it has found.
  void queue(WorkQueue::Task step, WorkQueue::Priority priority) {
    const auto guarded = [this, step = std::move(step)] {
      if (stop_requested()) return;
      try {
        step();
      } catch (const Interrupted&) {
        return;
      } catch (const HostError& error) {
        const std::lock_guard lock(mutex_);
        if (!stop_requested()) outcome_.fault = error.what();
        return request_stop();
      }
      const std::lock_guard lock(mutex_);
      outcome_.bugs = bugs_->met();
      observer_.progressed(outcome_);
    };
    tasks_.add(guarded, priority);
  }

  // Each batch queues the next as it starts. However short the hunt, each ground gets a batch.
  void queue_batch(std::uint64_t batch) {
    const auto step = [this, batch] {
      const std::uint64_t total = request_.kernels.value_or(std::numeric_limits<std::uint64_t>::max());
      const std::uint64_t size = std::min<std::uint64_t>(hunt_batch, total / grounds_.size());
      if (batch * size >= total || (batch >= grounds_.size() && Clock::now() >= deadline_)) return;
      queue_batch(batch + 1);
      hunt_in_batch(batch * size, std::min((batch + 1) * size, total), grounds_[batch % grounds_.size()]);
    };
    queue(step, WorkQueue::Priority::normal);
  }

  void hunt_in_batch(std::uint64_t first, std::uint64_t end, const ProvingGround& ground) {
    const int cc = std::ranges::min(archs_of(ground.target, *ground.toolkit), {}, &Arch::number).number;
    std::vector<RandomKernel> kernels;
    for (std::uint64_t index = first; index < end; ++index) {
      if (kernels.emplace_back(generate_kernel(request_.seed, index)).least_cc() > cc) kernels.pop_back();
    }
    for (const KernelFailure& failure : ground.failures_of(kernels)) {
      queue([this, kernel = kernels[failure.kernel], failure, &ground] { pursue(kernel, failure, ground); },
            WorkQueue::Priority::urgent);
    }
    const std::lock_guard lock(mutex_);
    outcome_.kernels += kernels.size();
  }

  void pursue(RandomKernel kernel, const KernelFailure& failure, const ProvingGround& ground) {
    const Cause cause = failure.cause;
    if (bugs_->count_if_familiar(shape_of(failure.output ? kernel.slice(*failure.output) : kernel, cause))) return;
    const auto first_failing = [&](const std::vector<RandomKernel>& candidates) {
      const std::vector<KernelFailure> failures = ground.failures_of(candidates, cause);
      return failures.empty() ? std::nullopt : std::optional(failures[0].kernel);
    };
    while (std::optional<RandomKernel> simpler = shrunk_once(kernel, first_failing)) {
      kernel = std::move(*simpler);
      if (bugs_->count_if_familiar(shape_of(kernel, cause))) return;
    }
    if (!bugs_->count(shape_of(kernel, cause))) return;

    // The case keeps the input of the first thread that goes wrong, or of its warp.
    const std::vector<KernelFailure> last =
        cause == Cause::build ? std::vector<KernelFailure>() : ground.failures_of({&kernel, 1});
    const std::size_t threads = kernel.needs_the_warp() ? hunt_block : 1;
    kernel = kernel.with_threads(last.empty() ? 0 : last[0].thread / threads * threads, threads);
    const fs::path file = bugs_->add(confirmed_finding(kernel, cause, ground, workload_));
    const std::lock_guard lock(mutex_);
    if (!file.empty()) observer_.found(file);
  }

  const HuntRequest& request_;
  const HuntObserver& observer_;
  Workload workload_;
  std::optional<GpuPool> pool_;
  std::vector<ProvingGround> grounds_;
  std::vector<Result> lanes_;  // one for each ground
  std::optional<BugList> bugs_;
  std::mutex mutex_;
  HuntOutcome outcome_;
  Clock::time_point deadline_;
  WorkQueue tasks_{request_.jobs};  // last, so that its threads end first
};

}  // namespace

HuntOutcome hunt(const HuntRequest& request, const Config& config, const HuntObserver& observer) {
  return Hunt(request, config, observer).run();
}

}  // namespace warpcheck
