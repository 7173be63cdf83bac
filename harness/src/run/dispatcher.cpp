#include "run/dispatcher.hpp"

#include <algorithm>

#include "run/jit_results.hpp"
#include "run/kernel_job.hpp"
#include "run/packages.hpp"
#include "run/sanitizer_job.hpp"
#include "run/verdict.hpp"

namespace warpcheck {

Dispatcher::Dispatcher(ProductSource& products, GpuPool& pool, const RunOptions& options, const RunObserver& observer,
                       const Cache& cache)
    : products_(products), pool_(pool), options_(options), observer_(observer), cache_(cache) {
  for (const DeviceInfo& device : pool.choice().devices) queues_.try_emplace(device.id);
}

Dispatcher::~Dispatcher() {
  // A queue's last task may look at the other queues.
  for (auto& [device, queue] : queues_) queue.work.reset();
}

void Dispatcher::finish() {
  for (auto& [device, queue] : queues_) queue.work->finish();
}

void Dispatcher::report(const Job& job, Verdict verdict) const { report(job, make_result(job, std::move(verdict))); }

void Dispatcher::report(const Job& job, Result result) const {
  if (options_.watcher != nullptr && !result.is_provisional) options_.watcher->after_result(job, result);
  std::vector<Result> results;
  results.push_back(std::move(result));
  observer_.judged(std::move(results));
}

const CasePast& Dispatcher::past_of(const Job& job) const {
  static const CasePast none;
  const auto past = options_.pasts.find({job.instance->name, job.lane.device->name});
  return past != options_.pasts.end() ? past->second : none;
}

void Dispatcher::enqueue(const Lane& lane, WorkQueue::Task task) {
  Queue& queue = queues_.at(lane.device->id);
  ++queue.own_jobs;
  queue.work->add(
      [&queue, task = std::move(task)] {
        task();
        --queue.own_jobs;
      },
      WorkQueue::Priority::urgent);
}

void Dispatcher::send(const std::shared_ptr<Job>& job, const MemoryBudget::Share& memory) {
  if (job->stand_ins.empty()) return enqueue(job->lane, [this, job, memory] { execute(*job); });
  std::vector<Lane> lanes = std::exchange(job->stand_ins, {});
  lanes.insert(lanes.begin(), job->lane);
  if (!job->instance->has_tests()) return offer_to_all(job, lanes, memory);

  std::vector<std::string> cards(lanes.size());
  std::ranges::transform(lanes, cards.begin(), [](const Lane& lane) { return lane.device->id; });
  const auto dealer = std::make_shared<Dealer>(cards, past_of(*job));
  for (const Lane& lane : lanes) {
    enqueue(lane, [this, own = job->moved_to(lane), dealer, memory]() mutable {
      if (dealer->expect(own.lane.device->id)) execute(own, dealer.get());
    });
  }
}

// The job waits for the card that it has not met for longest. Another card takes it only if that one is busy and it has
// nothing else to do itself.
void Dispatcher::offer_to_all(const std::shared_ptr<Job>& job, const std::vector<Lane>& lanes,
                              const MemoryBudget::Share& memory) {
  const Lane& home = *std::ranges::min_element(lanes, {}, [&](const Lane& lane) {
    return std::pair(past_of(*job).last_run("", lane.device->id), queues_.at(lane.device->id).own_jobs.load());
  });
  const auto is_taken = std::make_shared<std::atomic<bool>>();
  const auto claim = [this, job, is_taken, memory](const Lane& lane) {
    if (is_taken->exchange(true)) return;
    Job own = job->moved_to(lane);
    execute(own);
  };
  const Queue& homes = queues_.at(home.device->id);
  const bool has_to_wait = homes.own_jobs > 0;
  enqueue(home, [claim, home] { claim(home); });
  for (const Lane& lane : lanes) {
    Queue& queue = queues_.at(lane.device->id);
    if (!has_to_wait || &queue == &homes) continue;
    queue.work->add([claim, lane, &queue] {
      if (!queue.is_lost) claim(lane);
    });
  }
}

void Dispatcher::execute(Job& job, Dealer* dealer) {
  if (options_.watcher != nullptr) options_.watcher->before_execution(job);
  guarded(std::span(&job, 1), [&] { job.instance->program ? execute_program(job, dealer) : execute_kernels(job); });
}

void Dispatcher::execute_kernels(const Job& job) {
  const Lease lease =
      pool_.acquire(*job.lane.device, sanitizer() != nullptr || job.instance->timed ? Needs::whole_gpu : Needs::worker);
  report(job, confirmed_result(job, lease, [&] {
           return sanitizer() != nullptr ? attempt_sanitized_kernels(job, lease, *sanitizer())
                                         : attempt_kernels(job, lease.station());
         }));
  if (lease.station().loss()) queues_.at(job.lane.device->id).is_lost = true;
}

SuiteOrder Dispatcher::order_for(const Job& job, Dealer* dealer) {
  const Program& program = *job.instance->program;
  const auto lanes_at_once =
      static_cast<unsigned>(std::max<std::size_t>(queues_.size() / (1 + job.lane.partners.size()), 1));
  const std::optional<unsigned> parallel = options_.parallel ? options_.parallel : program.parallel;
  unsigned width = parallel == 0U ? std::max(core_count() / lanes_at_once, 1U) : parallel.value_or(0);
  if (job.lane.device->is_exclusive || program.reports == Program::Reports::benchmark) width = std::min(width, 1U);

  TestChoice choice = options_.tests_wanted ? options_.tests_wanted(job.lane.result) : TestChoice();
  choice.globs = program.chosen_tests;
  const std::lock_guard lock(mutex_);
  return {.choice = std::move(choice),
          .width = width,
          .may_be_narrower = parallel == 0U,
          .past = past_of(job),
          .sharding = options_.sharding,
          .dealer = dealer,
          .company = companies_[job.instance->file_name],
          .has_company = queues_.size() > 1};
}

void Dispatcher::execute_program(const Job& job, Dealer* dealer) {
  const auto project = job.built->external ? std::optional(products_.open(job.built->order)) : std::nullopt;
  const Lease lease = pool_.acquire(*job.lane.device, job.lane.partners);
  ProgramLane lane = program_lane_of(job, project, lease, watcher());
  std::optional<JitCompilers> jit;
  if (JitCompilers::are_wanted_by(lane.program()))
    lane.jit = &jit.emplace(lane.program(), job.toolkit, lane.gpu, cache_);
  // A project's build has used the lane's toolkit already.
  const bool must_compile = jit && jit->must_be_used() && !(project && jit->toolkit() == job.toolkit);
  JitResults results(must_compile ? jit->toolkit() : nullptr, [&](Result result) { report(job, std::move(result)); });
  lane.note_loaded = [&results, report_packages = package_reporter(job, cache_, observer_)](const Loaded& loaded) {
    report_packages(loaded);
    if (loaded.has_jit_code) results.note_code_of_toolkit();
  };
  bool has_ended = false;
  if (job.instance->has_tests()) {
    Suite suite(lane, framework_for(lane), sanitizer());
    has_ended = run_suite_job(job, suite, order_for(job, dealer), lease,
                              [&](Result result) { results.add(std::move(result)); });
  } else {
    results.add(run_program_job(job, lane, lease, sanitizer()));
  }
  results.finish();
  if (has_ended && observer_.suite_ended && dealer == nullptr) observer_.suite_ended(LaneKey::of(job.lane.result));
  if (lease.station().loss()) queues_.at(job.lane.device->id).is_lost = true;
}

fs::path Dispatcher::watcher() {
  const std::lock_guard lock(mutex_);
  if (watcher_.empty()) watcher_ = watcher_in(cache_);
  return watcher_;
}

}  // namespace warpcheck
