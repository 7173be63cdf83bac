#pragma once

#include <atomic>
#include <shared_mutex>

#include "model/lane_key.hpp"
#include "plan/sharding.hpp"
#include "run/dealer.hpp"
#include "run/program_job.hpp"

namespace warpcheck {

// What the lanes of one suite share while they run on several GPUs at once.
struct Company {
  std::shared_mutex host;  // a lane that confirms failures has it alone
  std::mutex turn;         // at the tests that declare a lock
  std::atomic<int> running = 0;
  std::atomic<int> begun = 0;

  std::mutex mutex;
  std::map<LaneKey, std::set<std::string>> fail_alone;  // the other lanes need not wait to confirm these
};

struct SuiteOrder {
  TestChoice choice;
  unsigned width = 0;  // this and the next are those of Crowd
  bool may_be_narrower = false;
  const CasePast& past;
  const Sharding& sharding;
  Dealer* dealer = nullptr;
  Company& company;
  bool has_company = false;
};

// Runs the lane's share of the chosen tests and passes on each result as its test ends, at first perhaps a provisional
// one. The case itself gets a result only for a fault that is no one test's doing. Returns whether no result was an
// error.
bool run_suite_job(const Job& job, Suite& suite, const SuiteOrder& order, const Lease& lease,
                   const std::function<void(Result)>& report);

}  // namespace warpcheck
