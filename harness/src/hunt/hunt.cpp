#include "hunt/hunt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <limits>
#include <thread>

#include "gpus/gpu_pool.hpp"
#include "hunt/scalar/random_kernel.hpp"
#include "hunt/shrink.hpp"
#include "hunt/sites.hpp"
#include "spec/discovery.hpp"
#include "spec/project.hpp"
#include "support/errors.hpp"
#include "support/interrupt.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "support/work_queue.hpp"
#include "toolchain/toolkit_search.hpp"

namespace warpcheck {
namespace {

constexpr std::uint64_t hunt_batch = 200;

// A batch compiles in seconds, and finding the kernel that hangs the compiler costs this at each cut.
constexpr double longest_compile = 60;

// No batch starts in this last share of the duration, and the work under way may run over by as much.
constexpr double closing_share = 0.08;

template <class Kernel>
std::vector<GeneratedKernel> all_written(std::span<const Kernel> kernels) {
  std::vector<GeneratedKernel> all;
  for (const Kernel& kernel : kernels) all.push_back(written(kernel));
  return all;
}

// A failure's other outputs only hide its shape, and its case needs the inputs of only one thread, or of its warp.
RandomKernel for_wrong_output(const RandomKernel& kernel, const KernelFailure& failure) {
  for (std::size_t n = 0; n < kernel.values.size(); ++n) {
    if (kernel.values[n].is_output && data_name(kernel, n) == failure.output) return kernel.slice(n);
  }
  return kernel;
}

RandomKernel for_wrong_thread(const RandomKernel& kernel, Cause cause, const KernelRunner& runner) {
  const std::vector<KernelFailure> last =
      cause == Cause::build ? std::vector<KernelFailure>() : runner.failures_of(std::array{written(kernel)});
  const std::size_t threads = kernel.needs_the_warp() ? hunt_block : 1;
  return kernel.with_threads(last.empty() ? 0 : last[0].element / threads * threads, threads);
}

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
    sites_ = choose_sites(
        workload_.matrix, request.generators,
        {.pool = &*pool_, .slots = &slots_, .build_timeout = Seconds(std::min(config.build_timeout, longest_compile))},
        dropped_);
    if (sites_.empty())
      throw HostError("no chosen GPU and driver can run the chosen toolkits and targets\n" + join(dropped_, "\n"));
    if (request.kernels && *request.kernels < sites_.size())
      throw InputError(
          fmt::format("--kernels must be at least {}, one for each toolkit, target, GPU and driver", sites_.size()));
    std::vector<Result> lanes;
    for (const Site& site : sites_) {
      for (const KernelRunner* runner : {&site.scalar, &site.tensor})
        lanes.emplace_back(site.lane).arch = runner->target.text();
    }
    bugs_.emplace(cases_known_to(config, request.folder), lanes, toolkits_, request.folder);
  }

  HuntOutcome run() {
    make_folders(request_.folder);
    for (const std::string& line : dropped_) log_notice_once(line);
    std::vector<Result> lanes;
    std::ranges::transform(sites_, std::back_inserter(lanes), &Site::lane);
    observer_.started(lanes);
    const std::jthread timer([end = time_at(1 + closing_share)](const std::stop_token& over) {
      std::mutex unshared;
      std::unique_lock lock(unshared);
      if (!std::condition_variable_any().wait_until(lock, over, end, [&] { return over.stop_requested(); }))
        request_stop();
    });
    queue_batch(0);
    tasks_.finish();
    outcome_.bugs = bugs_->met();
    const bool names_toolkits = !request_.selection.toolkits.empty() || !workload_.config.toolkits.empty();
    std::ranges::move(unreached_in(workload_.matrix, names_toolkits, sites_), std::back_inserter(outcome_.gaps));
    return outcome_;
  }

 private:
  Clock::time_point time_at(double share) const {
    if (!request_.duration) return Clock::time_point::max();
    return start_ + std::chrono::duration_cast<Clock::duration>(*request_.duration * share);
  }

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
    toolkits_ = every_toolkit(config.toolkits, workload_.compilers.builds).toolkits;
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
        if (!stop_requested()) outcome_.gaps.emplace_back(error.what());
        return request_stop();
      }
      const std::lock_guard lock(mutex_);
      outcome_.bugs = bugs_->met();
      observer_.progressed(outcome_);
    };
    tasks_.add(guarded, priority);
  }

  // Each batch queues the next as it starts.
  void queue_batch(std::uint64_t batch) {
    const auto step = [this, batch] {
      const std::uint64_t total = request_.kernels.value_or(std::numeric_limits<std::uint64_t>::max());
      const std::uint64_t size = std::min<std::uint64_t>(hunt_batch, total / sites_.size());
      if (batch * size >= total || Clock::now() >= time_at(1 - closing_share)) return;
      queue_batch(batch + 1);
      hunt_in_batch(batch * size, std::min((batch + 1) * size, total), sites_[batch % sites_.size()]);
    };
    queue(step, WorkQueue::Priority::normal);
  }

  void hunt_in_batch(std::uint64_t first, std::uint64_t end, Site& site) {
    std::vector<RandomKernel> scalar_kernels;
    std::vector<tensor::TensorKernel> tensor_kernels;
    for (std::uint64_t index = first; index < end; ++index) {
      if (request_.generators == Generators::tensor ||
          (request_.generators == Generators::both && index % 2 == 1 && site.features.cc >= tensor::least_cc)) {
        tensor_kernels.push_back(tensor::generate_kernel(request_.seed, index, site.features));
      } else if (scalar_kernels.emplace_back(generate_kernel(request_.seed, index)).least_cc() > site.features.cc) {
        scalar_kernels.pop_back();
      }
    }
    try_kernels(scalar_kernels, site.scalar, site);
    try_kernels(tensor_kernels, site.tensor, site);
  }

  template <class Kernel>
  void try_kernels(const std::vector<Kernel>& kernels, const KernelRunner& runner, Site& site) {
    std::vector<KernelFailure> failures;
    bool has_met_one = false;
    try {
      failures = runner.failures_of(all_written(std::span(kernels)), {}, &has_met_one);
    } catch (const Interrupted&) {
      const std::lock_guard lock(mutex_);
      outcome_.unexamined += has_met_one ? 1 : 0;
      throw;
    }
    const std::lock_guard lock(mutex_);
    site.is_reached |= !kernels.empty();
    outcome_.kernels += kernels.size();
    outcome_.unexamined += failures.size();
    for (const KernelFailure& failure : failures) {
      const auto step = [this, kernel = kernels[failure.kernel], failure, &runner] {
        const fs::path file = pursue(kernel, failure, runner);
        const std::lock_guard examined(mutex_);
        --outcome_.unexamined;
        if (!file.empty()) observer_.found(file);
      };
      queue(step, WorkQueue::Priority::urgent);
    }
  }

  // Returns the file of a new finding, if the failure leads to one.
  template <class Kernel>
  fs::path pursue(Kernel kernel, const KernelFailure& failure, const KernelRunner& runner) {
    // A tensor kernel holds so many ideas that any bug would seem to explain it before it is shrunk.
    constexpr bool is_scalar = std::is_same_v<Kernel, RandomKernel>;
    const Cause cause = failure.cause;
    const Witnesses witnesses{runner, toolkits_};
    const auto is_familiar = [&](const RandomKernel& suspect) {
      return bugs_->count_if_familiar(shape_of(suspect.shape(), cause), [&](const std::string& setting) {
        return witnesses.shows_with(setting, written(suspect), cause).value_or(false);
      });
    };
    if constexpr (is_scalar) {
      if (is_familiar(for_wrong_output(kernel, failure))) return {};
    }
    const auto first_failing = [&](std::span<const Kernel> candidates) {
      const std::vector<KernelFailure> failures = runner.failures_of(all_written(candidates), cause);
      return failures.empty() ? std::nullopt : std::optional(failures[0].kernel);
    };
    while (std::optional<Kernel> simpler = shrunk_once(kernel, first_failing)) {
      kernel = std::move(*simpler);
      if constexpr (is_scalar) {
        if (is_familiar(kernel)) return {};
      }
    }
    const GeneratedKernel shrunk = written(kernel);
    const Evidence evidence = witnesses.evidence_on(shrunk, cause);
    Bug* bug = bugs_->count(shape_of(shrunk.shape, cause), evidence);
    if (bug == nullptr) return {};
    if constexpr (is_scalar) kernel = for_wrong_thread(kernel, cause, runner);
    return bugs_->add(*bug, confirmed_finding(written(kernel), cause, evidence, runner, workload_));
  }

  const HuntRequest& request_;
  const HuntObserver& observer_;
  const Clock::time_point start_ = Clock::now();
  Workload workload_;
  std::vector<Toolkit> toolkits_;  // all that could give evidence
  std::optional<GpuPool> pool_;
  CompilerSlots slots_{request_.jobs};
  std::vector<Site> sites_;
  std::vector<std::string> dropped_;
  std::optional<BugList> bugs_;
  std::mutex mutex_;
  HuntOutcome outcome_;
  WorkQueue tasks_{request_.jobs};  // last, so that its threads end first
};

}  // namespace

HuntOutcome hunt(const HuntRequest& request, const Config& config, const HuntObserver& observer) {
  return Hunt(request, config, observer).run();
}

}  // namespace warpcheck
