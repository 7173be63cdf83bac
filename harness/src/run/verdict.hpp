#pragma once

#include <algorithm>
#include <functional>
#include <ranges>

#include "gpus/gpu_pool.hpp"
#include "run/job.hpp"

namespace warpcheck {

// The attempts at a job, or at one test of its program, and the one policy on trying again.
class Attempts {
 public:
  explicit Attempts(const Job& job, std::string test = "");

  // Stores the first attempt or, with a `number` of 1, the second. A later call for the same number replaces it.
  void set(std::size_t number, Attempt attempt);
  // Adds a verdict to the latest attempt, or makes it the first.
  void add(Verdict verdict);
  bool is_empty() const { return attempts_.empty(); }
  // A new kind of failure gets a second attempt in another process, and is `flaky` if that passes.
  bool wants_another(const Station& station) const;
  bool has_failed() const;
  // Returns whether the latest attempt was refused memory that an earlier test of its process may have been holding.
  bool may_have_met_a_leak() const;
  // Returns what the first attempt ran out of beside other tests, if anything. Then only the second counts.
  std::optional<Shortage> crowded_out() const { return crowded_out_; }
  double gpu_share() const { return std::ranges::max(attempts_ | std::views::transform(&Attempt::gpu_share)); }
  // Returns whether a sick device could be the cause, which only a health check can tell.
  bool suspects_the_device() const;
  // Ends the attempts, and returns the result. That is error/device_lost if the device then fails its health check.
  Result settle(const Lease& lease);
  // A matching `known` entry turns the verdict into xfail or xpass.
  Result result() const;

 private:
  bool is_new_failure(const Attempt& attempt) const;
  const Attempt& shown() const;
  Digest kind_of_failure(const Attempt& attempt) const;

  const Job& job_;
  std::string test_;
  std::vector<KnownFailure> known_;
  std::vector<Attempt> attempts_;
  std::optional<Shortage> crowded_out_;
  bool has_run_alone_ = false;
};

// Returns the result of a job that needs no second look.
Result make_result(const Job& job, Verdict verdict);

// Calls `try_once` as often as the policy asks, and returns the result.
Result confirmed_result(const Job& job, const Lease& lease, const std::function<Attempt()>& try_once);

}  // namespace warpcheck
