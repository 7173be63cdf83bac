#include "run/scheduler.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <memory>
#include <mutex>
#include <set>

#include "run/kernel_job.hpp"
#include "run/program_job.hpp"
#include "run/sanitizer_job.hpp"
#include "run/verdict.hpp"
#include "support/embedded.hpp"
#include "support/errors.hpp"
#include "support/interrupt.hpp"
#include "support/memory_budget.hpp"
#include "support/work_queue.hpp"

namespace warpcheck {
namespace {

// Limits the memory held by jobs that wait for a device, so that builds cannot outrun a slow GPU without bound.
constexpr std::uint64_t waiting_bytes = 128 << 20;
constexpr std::uint64_t bytes_a_job = 3000;

class Scheduler {
 public:
  Scheduler(ProductSource& products, GpuPool& pool, const RunOptions& options, const RunObserver& observer)
      : products_(products),
        pool_(pool),
        devices_(pool.choice().devices),
        options_(options),
        observer_(observer),
        builders_(options.jobs) {
    for (const DeviceInfo& device : devices_) device_queues_.try_emplace(device.id, 1);
  }

  void run(const std::vector<Case>& cases, const std::vector<Build>& builds, const Matrix& matrix, const Cache& cache) {
    toolkits_ = matrix.toolkits;
    has_toolkit_ = !builds.empty();
    // A helper costs a context, which only a run of many builds wins back.
    constexpr std::size_t fewest_builds_for_helpers = 8;
    uses_helpers_ = builds.size() >= fewest_builds_for_helpers;
    if (!devices_.empty() &&
        std::ranges::any_of(cases, [](const Case& instance) { return instance.program.has_value(); }))
      watcher_ = fs::absolute(keep_blob(cache, embedded_file("watcher.so")).path);
    survey(cases, builds, cache);
    queue_compiles(builds);
    for (const Case& instance : cases) {
      if (jobs_without_toolkit(instance).empty()) continue;
      builders_.add([this, &instance] {
        for (Job& job : jobs_without_toolkit(instance)) advance(std::make_shared<Job>(std::move(job)), 1);
      });
    }
    builders_.finish();
    pool_.stop_spares();
    for (auto& [device, queue] : device_queues_) queue.finish();
  }

 private:
  bool is_wanted(const Lane& lane) const { return !options_.is_wanted || options_.is_wanted(lane.result); }

  std::vector<Job> jobs_of(const Case& instance, const Build& build) const {
    std::vector<Job> jobs;
    for (Lane& lane : lanes_of(instance, *build.toolkit, build.target, devices_)) {
      if (is_wanted(lane)) jobs.push_back({&instance, build.toolkit, std::move(lane)});
    }
    return jobs;
  }

  std::vector<Job> jobs_without_toolkit(const Case& instance) const {
    std::vector<Job> jobs;
    for (Lane& lane : lanes_without_toolkit(instance, devices_, has_toolkit_)) {
      if (is_wanted(lane)) jobs.push_back({&instance, nullptr, std::move(lane)});
    }
    return jobs;
  }

  // Tells the observer how many lanes are planned, and plans the references of the cases that will be executed.
  void survey(const std::vector<Case>& cases, const std::vector<Build>& builds, const Cache& cache) {
    std::size_t lanes = 0;
    std::set<const Case*> executed;
    std::set<const Case*> on_cpu;
    const auto count = [&](const Job& job) {
      ++lanes;
      if ((job.lane.device != nullptr || options_.compiles_all_references) && !job.lane.skip)
        executed.insert(job.instance);
      if (job.lane.result.device == cpu_device && !job.lane.skip) on_cpu.insert(job.instance);
    };
    for (const Case& instance : cases) std::ranges::for_each(jobs_without_toolkit(instance), count);
    for (const Build& build : builds) {
      for (const Case* instance : build.cases) std::ranges::for_each(jobs_of(*instance, build), count);
    }
    planned_lanes_ = lanes;
    if (observer_.planned) observer_.planned(lanes);
    references_.emplace(std::vector(executed.begin(), executed.end()), products_, cache, on_cpu);
  }

  // The longest compiles start first, so that none is left running alone at the end. A program usually takes longest,
  // and otherwise the time grows with the number of cases.
  void queue_compiles(const std::vector<Build>& builds) {
    std::multimap<std::size_t, WorkQueue::Task, std::greater<>> by_size;
    for (const References::SharedCompile& compile : references_->compiles())
      by_size.emplace(compile.cases, [this, &compile] { builders_.do_once(compile.key, compile.run, [] {}); });
    for (const Build& build : builds)
      by_size.emplace(build.cases[0]->program ? std::numeric_limits<std::size_t>::max() : build.cases.size(),
                      [this, &build] { make(build); });
    for (auto& [size, task] : by_size) builders_.add(std::move(task));
  }

  void report(const Job& job, Verdict verdict) const { report(job, result_of(job, std::move(verdict))); }

  void report(const Job& job, Result result) const {
    if (options_.watcher != nullptr && !result.is_provisional) options_.watcher->after_result(job, result);
    std::vector<Result> results;
    results.push_back(std::move(result));
    observer_.judged(std::move(results));
  }

  // Runs one step of the jobs. If the step throws, each job ends as error/host (or keeps its skip) and the run goes on.
  void guarded(const auto& jobs, const auto& step) const {
    if (stop_requested()) throw Interrupted();
    try {
      step();
    } catch (const LateInputError&) {
      throw;
    } catch (const std::exception& error) {
      for (const Job& job : jobs) report(job, job.lane.skip.value_or(Verdict::unknown(Cause::host, error.what())));
    }
  }

  void make(const Build& build) {
    std::deque<Job> jobs;
    for (const Case* instance : build.cases) std::ranges::move(jobs_of(*instance, build), std::back_inserter(jobs));
    if (!build.cases[0]->is_external()) return make(build, std::move(jobs));
    // A project's build may look at the GPU, so each model gets one of its own.
    std::map<std::pair<std::string, int>, std::deque<Job>> by_model;
    for (Job& job : jobs) {
      const DeviceInfo* gpu = job.lane.device;
      by_model[gpu != nullptr ? std::pair(gpu->name, gpu->cc) : std::pair(std::string(), 0)].push_back(std::move(job));
    }
    for (auto& [model, its_jobs] : by_model) {
      Build for_model = build;
      for_model.gpu = its_jobs[0].lane.device;
      make(for_model, std::move(its_jobs));
    }
  }

  void make(const Build& build, std::deque<Job> jobs) {
    std::shared_ptr<const BuiltCode> built;
    if (std::ranges::any_of(jobs, [](const Job& job) { return !job.lane.skip; })) {
      guarded(jobs, [&] { built = load_built_code(products_.code(build), build, toolkits_); });
      if (!built) return;
    }
    for (Job& job : jobs) job.use(built);
    if (built && built->external) std::erase_if(jobs, [&](const Job& job) { return !claim(job.lane); });
    advance_all(std::move(jobs));
  }

  // A project that chooses its own compiler or archs can turn several lanes into the same one, which then runs once.
  bool claim(const Lane& lane) {
    const std::lock_guard lock(claiming_);
    if (is_wanted(lane) && claimed_.insert(LaneKey::of(lane.result)).second) return true;
    if (observer_.planned) observer_.planned(--planned_lanes_);
    return false;
  }

  // This thread takes the jobs in turn, so that their CPU runs share one worker. Other threads join in once they have
  // nothing left to compile.
  void advance_all(std::deque<Job> jobs) {
    struct Waiting {
      std::mutex mutex;
      std::deque<Job> jobs;
    };
    const std::size_t sharers = jobs.size();
    const auto waiting = std::make_shared<Waiting>();
    waiting->jobs = std::move(jobs);
    const auto take_turns = [this, waiting, sharers] {
      for (std::unique_lock lock(waiting->mutex); !waiting->jobs.empty(); lock.lock()) {
        const auto job = std::make_shared<Job>(std::move(waiting->jobs.front()));
        waiting->jobs.pop_front();
        lock.unlock();
        advance(job, sharers);
      }
    };
    for (std::size_t n = 1; n < std::min<std::size_t>(options_.jobs, sharers); ++n) builders_.add(take_turns);
    take_turns();
  }

  // Returns whether the job has to be executed. Otherwise it has been reported.
  bool prepare(Job& job) {
    bool is_ready = false;
    guarded(std::span(&job, 1), [&] {
      auto verdict = prepare_job(job, *references_);
      if (verdict && verdict->status == Status::built && options_.compiles_all_references &&
          job.instance->is_kernel_case())
        verdict = references_->compile(*job.instance, job.macros_for(job.built->archs.back())).value_or(*verdict);
      is_ready = !verdict;
      if (verdict) report(job, std::move(*verdict));
    });
    return is_ready;
  }

  // Where another thread is already doing something that the job needs, the job is put aside until that is done.
  void advance(const std::shared_ptr<Job>& job, std::size_t sharers) {
    if (job->lane.skip) return report(*job, *job->lane.skip);
    const WorkQueue::Task retry = [this, job, sharers] { advance(job, sharers); };
    for (const References::SharedCompile* compile : references_->compiles_of(*job->instance)) {
      if (!builders_.do_once(compile->key, compile->run, retry)) return;
    }
    // The first lane of an instance computes the values that its other lanes share.
    std::optional<bool> is_ready;
    if (!builders_.do_once(digest_of(job->instance->name), [&] { is_ready = prepare(*job); }, retry)) return;
    if (is_ready ? *is_ready : prepare(*job)) send_to_device(job, sharers);
  }

  // A GPU's own worker could compile just one module at a time, so spare workers fill the run's JIT cache ahead of it.
  // They decide no verdict: what they fail to compile, the GPU's worker tries itself.
  void compile_ahead(const Job& job) try {
    if (const auto lease = pool_.acquire_spare(*job.lane.device, options_.jobs)) {
      lease->station().execute(
          *job.module, {.mode = Execution::Mode::load, .kernels = job.check.kernels, .timeout = job.instance->timeout});
    }
  } catch (const HostError&) {
    return;
  }

  void send_to_device(const std::shared_ptr<Job>& job, std::size_t sharers) {
    if (job->uses_jit && uses_helpers_) {
      const DeviceInfo& gpu = *job->lane.device;
      const auto compile = [&] { compile_ahead(*job); };
      const Digest key = Hasher().add(job->module->id).add(gpu.name).add(gpu.driver_folder).digest();
      if (!builders_.do_once(key, compile, [this, job, sharers] { send_to_device(job, sharers); })) return;
    }
    if (options_.watcher != nullptr) options_.watcher->before_execution(*job);
    MemoryBudget::Share share = waiting_.take(bytes_a_job + job->built->bytes() / sharers);
    device_queues_.at(job->lane.device->id).add([this, job, share = std::move(share)] {
      guarded(std::span(job.get(), 1), [&] { execute(*job); });
    });
  }

  void execute(const Job& job) {
    const Sanitizer* sanitizer = options_.sanitizer ? &*options_.sanitizer : nullptr;
    if (job.instance->program) return execute_program(job, sanitizer);
    const Lease lease = pool_.acquire(*job.lane.device, sanitizer != nullptr ? Needs::whole_gpu : Needs::worker);
    const auto try_once = [&] {
      return sanitizer != nullptr ? attempt_sanitized_kernels(job, lease, *sanitizer)
                                  : attempt_kernels(job, lease.station());
    };
    report(job, confirmed_result(job, lease.station(), try_once));
  }

  void execute_program(const Job& job, const Sanitizer* sanitizer) {
    const Program& program = *job.instance->program;
    const auto project = job.built->external ? std::optional(products_.open(job.built->order)) : std::nullopt;
    const Lease lease = pool_.acquire(*job.lane.device, Needs::whole_gpu);
    const ProgramLane lane = program_lane_of(job, project, lease, watcher_);
    if (!job.instance->has_tests()) return report(job, run_program_job(job, lane, lease, sanitizer));

    TestChoice choice = options_.tests_wanted ? options_.tests_wanted(job.lane.result) : TestChoice();
    choice.globs = program.chosen_tests;
    Suite suite(lane, framework_for(lane), sanitizer);
    if (run_suite_job(job, suite, choice, lease, [&](Result result) { report(job, std::move(result)); }) &&
        observer_.suite_ended)
      observer_.suite_ended(LaneKey::of(job.lane.result));
  }

  ProductSource& products_;
  GpuPool& pool_;
  const std::vector<DeviceInfo>& devices_;
  const RunOptions& options_;
  const RunObserver& observer_;
  std::span<const Toolkit> toolkits_;
  std::mutex claiming_;
  std::set<LaneKey> claimed_;
  std::size_t planned_lanes_ = 0;
  bool has_toolkit_ = false;
  bool uses_helpers_ = false;
  fs::path watcher_;
  std::optional<References> references_;
  MemoryBudget waiting_{waiting_bytes};
  // The queues are declared last so that their threads end before the members they use are destroyed. The builders end
  // first, because they add work to the device queues.
  std::map<std::string, WorkQueue> device_queues_;
  WorkQueue builders_;
};

}  // namespace

void run_cases(const std::vector<Case>& cases, const Matrix& matrix, ProductSource& products, const Cache& cache,
               GpuPool& pool, const RunOptions& options, const RunObserver& observer) {
  if (std::ranges::all_of(cases, [](const Case& instance) { return instance.program.has_value(); }))
    pool.expect_only_programs();
  std::vector<Build> builds = plan_builds(cases, matrix);
  // A few large programs would leave cores idle, so the cores are divided among them.
  const auto programs =
      std::ranges::count_if(builds, [](const Build& build) { return build.cases[0]->program.has_value(); });
  for (Build& build : builds)
    build.threads = std::max(1U, options.jobs / std::max(1U, static_cast<unsigned>(programs)));
  Scheduler(products, pool, options, observer).run(cases, builds, matrix, cache);
}

}  // namespace warpcheck
