#include "run/scheduler.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <memory>
#include <mutex>
#include <set>

#include "run/dispatcher.hpp"
#include "run/packages.hpp"
#include "support/errors.hpp"
#include "support/memory_budget.hpp"
#include "support/work_queue.hpp"

namespace warpcheck {
namespace {

// Limits the memory held by jobs that wait for a device, so that builds cannot outrun a slow GPU without bound.
constexpr std::uint64_t waiting_bytes = 128 << 20;
constexpr std::uint64_t bytes_a_job = 3000;

bool are_alike(const Lane& a, const Lane& b) {
  const auto kind = [](const Result& lane) {
    return std::tie(lane.device_name, lane.cc, lane.driver, lane.driver_name);
  };
  return kind(a.result) == kind(b.result);
}

class Scheduler {
 public:
  Scheduler(ProductSource& products, GpuPool& pool, const RunOptions& options, const RunObserver& observer,
            const Cache& cache)
      : products_(products),
        pool_(pool),
        devices_(pool.choice().devices),
        options_(options),
        observer_(observer),
        dispatcher_(products, pool, options, observer, cache),
        builders_(options.jobs) {}

  void run(const std::vector<Case>& cases, const std::vector<Build>& builds, const Matrix& matrix, const Cache& cache) {
    toolkits_ = matrix.toolkits;
    has_toolkit_ = !builds.empty();
    // A helper costs a context, which only a run of many builds wins back.
    constexpr std::size_t fewest_builds_for_helpers = 8;
    uses_helpers_ = builds.size() >= fewest_builds_for_helpers;
    survey(cases, builds, cache);
    queue_compiles(builds);
    for (const Case& instance : cases) {
      if (jobs_without_build(instance).empty()) continue;
      builders_.add([this, &instance] {
        for (Job& job : jobs_without_build(instance)) advance(std::make_shared<Job>(std::move(job)), 1);
      });
    }
    builders_.finish();
    pool_.stop_spares();
    dispatcher_.finish();
  }

 private:
  bool is_wanted(const Lane& lane) const { return !options_.is_wanted || options_.is_wanted(lane.result); }

  std::vector<Job> jobs_in(const Case& instance, const Toolkit* toolkit, std::vector<Lane> lanes) {
    const bool is_of_this_shard = instance.has_tests() || options_.sharding.holds(instance.name);
    std::vector<Job> jobs;
    for (Lane& lane : lanes) {
      const bool may_stay_idle = !lane.skip && (options_.spread || !options_.sharding.is_whole());
      if (is_surveying_ && lane.device != nullptr && may_stay_idle) note_sharing(*lane.device);
      for (const DeviceInfo* partner : lane.partners) {
        if (is_surveying_) note_sharing(*partner);
      }
      if (!is_of_this_shard || !is_wanted(lane)) continue;
      const auto twin =
          std::ranges::find_if(jobs, [&](const Job& job) { return options_.spread && are_alike(job.lane, lane); });
      if (twin == jobs.end()) {
        jobs.push_back({&instance, toolkit, std::move(lane)});
      } else if (twin->lane.skip) {
        twin->lane = std::move(lane);
      } else if (!lane.skip) {
        twin->stand_ins.push_back(std::move(lane));
      }
    }
    return jobs;
  }

  void note_sharing(const DeviceInfo& gpu) { sharing_gpus_.insert(Slot{"", "", gpu.id, gpu.driver_name}.text()); }

  std::vector<Job> jobs_of(const Case& instance, const Build& build) {
    return jobs_in(instance, build.toolkit, lanes_of(instance, *build.toolkit, build.target, devices_));
  }

  std::vector<Job> jobs_without_build(const Case& instance) {
    std::vector<Job> jobs = jobs_in(instance, nullptr, lanes_without_toolkit(instance, devices_, has_toolkit_));
    for (const Toolkit& toolkit : toolkits_)
      std::ranges::move(jobs_in(instance, &toolkit, jit_lanes_of(instance, toolkit, devices_)),
                        std::back_inserter(jobs));
    return jobs;
  }

  // Tells the observer how many lanes are planned, and plans the references of the cases that will be executed.
  void survey(const std::vector<Case>& cases, const std::vector<Build>& builds, const Cache& cache) {
    std::size_t lanes = 0;
    std::set<const Case*> executed;
    std::set<const Case*> on_cpu;
    const auto count = [&](const Job& job) {
      // A shard may hold none of a suite's tests.
      const bool may_be_empty =
          job.instance->has_tests() && (!options_.sharding.is_whole() || job.instance->program->may_lack_chosen_tests);
      lanes += may_be_empty ? 0 : 1;
      if ((job.lane.device != nullptr || options_.compiles_all_references) && !job.lane.skip)
        executed.insert(job.instance);
      if (job.lane.result.device == cpu_device && !job.lane.skip) on_cpu.insert(job.instance);
    };
    for (const Case& instance : cases) std::ranges::for_each(jobs_without_build(instance), count);
    for (const Build& build : builds) {
      for (const Case* instance : build.cases) std::ranges::for_each(jobs_of(*instance, build), count);
    }
    is_surveying_ = false;
    if (observer_.shared) observer_.shared(sharing_gpus_);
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
      dispatcher_.guarded(jobs, [&] { built = load_built_code(products_.code(build), build, toolkits_); });
      if (!built) return;
    }
    for (Job& job : jobs) job.use(built);
    if (built && built->external) std::erase_if(jobs, [&](const Job& job) { return !claim(job.lane); });
    for (const Job& job : jobs) report_host_compilers(job, observer_);
    advance_all(std::move(jobs));
  }

  // A project that chooses its own compiler or archs can turn several lanes into the same one, which then runs once.
  bool claim(const Lane& lane) {
    const std::lock_guard lock(claiming_);
    if (is_wanted(lane) && claimed_.insert(LaneKey::of(lane.result)).second) return true;
    planned_lanes_ -= std::min<std::size_t>(planned_lanes_, 1);
    if (observer_.planned) observer_.planned(planned_lanes_);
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
    dispatcher_.guarded(std::span(&job, 1), [&] {
      auto verdict = prepare_job(job, *references_);
      if (verdict && verdict->status == Status::built && options_.compiles_all_references &&
          job.instance->is_kernel_case())
        verdict = references_->compile(*job.instance, job.macros_for(job.built->archs.back())).value_or(*verdict);
      is_ready = !verdict;
      if (verdict) dispatcher_.report(job, std::move(*verdict));
    });
    return is_ready;
  }

  // Where another thread is already doing something that the job needs, the job is put aside until that is done.
  void advance(const std::shared_ptr<Job>& job, std::size_t sharers) {
    if (job->lane.skip) return dispatcher_.report(*job, *job->lane.skip);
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
    dispatcher_.send(job, waiting_.reserve(bytes_a_job + job->built->bytes() / sharers));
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
  bool is_surveying_ = true;
  std::set<std::string> sharing_gpus_;
  std::optional<References> references_;
  MemoryBudget waiting_{waiting_bytes};
  // The queues are declared last so that their threads end before the members they use are destroyed. The builders end
  // first, because they add work to the device queues.
  Dispatcher dispatcher_;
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
  Scheduler(products, pool, options, observer, cache).run(cases, builds, matrix, cache);
}

}  // namespace warpcheck
