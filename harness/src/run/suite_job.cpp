#include "run/suite_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "run/verdict.hpp"
#include "support/errors.hpp"
#include "support/interrupt.hpp"
#include "support/log.hpp"

namespace warpcheck {
namespace {

class SuiteJob {
 public:
  SuiteJob(const Job& job, Suite& suite, const SuiteOrder& order, const Lease& lease,
           const std::function<void(Result)>& report)
      : job_(job), suite_(suite), order_(order), lease_(lease), report_(report), settled_(order.choice.except) {}

  bool run() {
    try {
      if (order_.width > 1) gauge_.emplace(job_.lane.device->id);
      if (const auto lost = lease_.clear_gpu()) {
        blame_the_case(*lost);
      } else {
        try_own_share();
        confirm_failures();
      }
    } catch (const Interrupted&) {
      report_unconfirmed();
      throw;
    } catch (const LateInputError&) {
      report_unconfirmed();
      throw;
    } catch (const std::exception& error) {
      blame_the_case(Verdict::unknown(Cause::host, error.what()));
    }
    if (!suite_.build_failure().empty() && !settled_.contains(""))
      blame_the_case(build_failure_of({.log = suite_.build_failure()}, *job_.instance));
    while (!open_.empty()) settle(open_.begin());
    return !has_errors_;
  }

 private:
  using Open = std::map<std::string, Attempts>;

  void report_unconfirmed() const {
    for (const auto& [test, attempts] : open_) report_(attempts.result());
  }

  void try_own_share() {
    const bool is_divided = order_.dealer != nullptr || !order_.sharding.is_whole();
    const Clock::time_point started = Clock::now();
    std::vector<TestGroup> groups;
    if (is_divided || (order_.has_company && suite_.declares_locks())) groups = suite_.groups(order_.choice);
    // Whatever keeps the tests from being listed is reported by each that has tried.
    if (groups.empty()) return try_first(order_.choice);

    std::erase_if(groups, [&](const TestGroup& group) {
      return !order_.sharding.holds(TestId{job_.instance->name, group.tests.empty() ? "" : group.tests[0]}.text());
    });
    if (order_.dealer == nullptr) return try_batch(groups);
    // Each batch costs a start of the framework, as the listing did.
    const double least_seconds =
        std::max(20 * Seconds(Clock::now() - started).count(), 2.0) * std::max(order_.width, 1U);
    while (!lease_.station().loss()) {
      const std::vector<TestGroup> batch = order_.dealer->next_batch(job_.lane.device->id, groups, least_seconds);
      if (batch.empty()) break;
      try_batch(batch);
    }
  }

  void try_batch(const std::vector<TestGroup>& groups) {
    std::set<std::string> free;
    std::set<std::string> locking;
    std::string lock;
    for (const TestGroup& group : groups) {
      if (group.tests.empty()) return try_first(order_.choice);
      const bool takes_turns = order_.has_company && !group.lock.empty();
      if (takes_turns) lock = group.lock;
      for (const std::string& test : group.tests) {
        if (order_.choice.wants(test)) (takes_turns ? locking : free).insert(test);
      }
    }
    if (!free.empty()) try_own(free);
    if (locking.empty()) return;
    log_notice_once(fmt::format("The GPUs take turns at the tests of {} that have {}.", job_.instance->name, lock));
    const std::lock_guard turn(order_.company.turn);
    try_own(locking);
  }

  void try_own(const std::set<std::string>& tests) {
    if (!own_) own_.emplace();
    own_->insert(tests.begin(), tests.end());
    try_first({order_.choice.globs, tests});
    for (const std::string& test : tests) {
      if (settled_.contains(test) || open_.contains(test) || open_.contains("")) continue;
      blame_the_case(Verdict::unknown(
          Cause::host, test + " was listed but did not run; tests can be divided only if they keep their names"));
    }
  }

  void try_first(const TestChoice& choice) {
    const std::shared_lock beside_others(order_.company.host);
    attempt(0, choice, {order_.width, order_.may_be_narrower, &order_.past, gauge_ ? &*gauge_ : nullptr});
  }

  // The failed tests run again together, so that their number does not multiply the cost of starting.
  void confirm_failures() {
    std::set<std::string> again;
    for (const auto& [test, attempts] : open_) {
      if (attempts.wants_another(lease_.station())) again.insert(test);
    }
    if (again.empty()) return;
    Company& company = order_.company;
    const LaneKey build{job_.instance->name, Slot::of(job_.lane.result).without_device()};
    const auto are_confirmed_elsewhere = [&] {
      const std::lock_guard lock(company.mutex);
      return std::ranges::includes(company.fail_alone[build], again);
    };
    std::unique_lock turn(company.turn, std::defer_lock);
    std::unique_lock alone(company.host, std::defer_lock);
    std::shared_lock beside_others(company.host, std::defer_lock);
    while (!are_confirmed_elsewhere() && !alone.try_lock()) sleep_interruptibly(Seconds(0.01));
    if (!alone && suite_.declares_locks()) turn.lock();
    if (!alone) beside_others.lock();

    TestChoice choice{.only = again};
    if (again.contains("") || !suite_.can_choose()) choice = own_ ? TestChoice{.only = own_} : order_.choice;
    attempt(1, choice, {.width = 1, .gauge = gauge_ ? &*gauge_ : nullptr});
    if (again.contains("") && !was_heard_of_) open_.at("").set(1, Attempt::of(Verdict::pass()));
    rule_out_leaks(again);
    const std::lock_guard lock(company.mutex);
    for (const auto& [test, attempts] : open_) {
      if (attempts.result().status == Status::fail) company.fail_alone[build].insert(test);
    }
  }

  // One of the failed tests may be the one that leaks. Each round gives at least its first test a process of its own.
  void rule_out_leaks(std::set<std::string> tests) {
    const auto is_cleared = [&](const std::string& test) {
      return !open_.contains(test) || !open_.at(test).may_have_met_a_leak();
    };
    while (std::erase_if(tests, is_cleared) > 0 && !tests.empty()) attempt(1, {.only = tests}, {.width = 1});
  }

  void attempt(std::size_t number, const TestChoice& choice, const Crowd& crowd) {
    was_heard_of_ = false;
    if (auto lost = lease_.clear_gpu()) return blame_the_case(std::move(*lost));
    Company& company = order_.company;
    const bool had_company = company.running++ > 0;
    const std::shared_ptr<void> leave(nullptr, [&](void*) { --company.running; });
    const int begun = ++company.begun;
    suite_.attempt(choice, crowd, [&](const std::string& test, Attempt attempt, bool is_final) {
      // Other GPUs can take the host's time and memory, but not this one's.
      if (attempt.neighbours.empty() && attempt.shortage == Shortage::gpu_memory) attempt.shortage = Shortage::none;
      if (number == 0 && (had_company || company.begun != begun))
        attempt.neighbours.emplace_back("this case on other GPUs");
      hear(number, test, finished(job_, suite_.lane(), std::move(attempt)), is_final);
    });
  }

  void hear(std::size_t number, const std::string& test, Attempt attempt, bool is_final) {
    // A part of the suite may fail as a whole for being a part, as when it covers too little of the code.
    if (number > 0 && test.empty() && !open_.contains("")) return;
    was_heard_of_ |= test.empty();
    if (settled_.contains(test)) return hear_again(test, std::move(attempt));
    // A fixture runs wherever it is needed, but its result comes from one place, unless it fails.
    if (own_ && !own_->contains(test) && !attempt.spoiled && !test.empty() && !open_.contains(test)) return;
    const auto open = open_.try_emplace(test, job_, test).first;
    Attempts& attempts = open->second;
    // A test that was only waiting for the others keeps its pass.
    if (number > 0 && !attempts.is_empty() && !attempts.has_failed() && !attempts.crowded_out() && !attempt.spoiled)
      return;
    attempts.set(number, std::move(attempt));
    if (number == 0 && attempts.crowded_out()) return;
    // If tests cannot be chosen, the second attempt at one is a second attempt at all.
    if (is_final && !test.empty() && !attempts.suspects_the_device() && suite_.can_choose()) return settle(open);
    Result result = attempts.result();
    result.is_provisional = true;
    if (!is_final || result.status != Status::pass) report_(std::move(result));
  }

  // A test that has its result may run again, as a fixture does. A failure must not be lost for that.
  void hear_again(const std::string& test, Attempt attempt) {
    Attempts late(job_, test);
    late.set(0, attempt);
    if (test.empty() || !late.has_failed() || settled_.contains("")) return;
    Verdict verdict = attempt.verdict();
    verdict.detail = fmt::format("{} failed when it ran once more: {}", test, verdict.detail);
    blame_the_case(std::move(verdict));
  }

  void blame_the_case(Verdict verdict) {
    was_heard_of_ = true;
    open_.try_emplace("", job_).first->second.add(std::move(verdict));
  }

  // A share shrinks slowly, since the gauge can only guess whose memory it sees while several tests run.
  double share_for_next_time(const std::string& test, const Attempts& attempts) const {
    const double before = order_.past.of(test).gpu_share;
    double share = std::max(gpu_share_margin * attempts.gpu_share(), 0.9 * before);
    if (const auto shortage = attempts.crowded_out())
      share = shortage == Shortage::gpu_memory ? std::max(share, 2 * std::max(before, 1.0 / order_.width)) : 1;
    return std::round(1000 * std::min(share, 1.0)) / 1000;
  }

  void settle(Open::iterator open) {
    Result result = open->second.settle(lease_);
    if (gauge_ && !open->first.empty()) result.gpu_share = share_for_next_time(open->first, open->second);
    has_errors_ |= result.status == Status::error;
    settled_.insert(open->first);
    open_.erase(open);
    report_(std::move(result));
  }

  const Job& job_;
  Suite& suite_;
  const SuiteOrder& order_;
  const Lease& lease_;
  const std::function<void(Result)>& report_;
  std::optional<MemoryGauge> gauge_;
  std::optional<std::set<std::string>> own_;  // the tests so far, if the lane has only some
  Open open_;
  std::set<std::string> settled_;
  bool was_heard_of_ = false;  // the case itself, in the current attempt
  bool has_errors_ = false;
};

}  // namespace

bool run_suite_job(const Job& job, Suite& suite, const SuiteOrder& order, const Lease& lease,
                   const std::function<void(Result)>& report) {
  return SuiteJob(job, suite, order, lease, report).run();
}

}  // namespace warpcheck
