#pragma once

#include <memory>
#include <random>

#include "history/analysis/streaks.hpp"
#include "history/made_up.hpp"

namespace warpcheck {

// Two hosts of four GPUs run four toolkits and two archs each night. All passes, with noise in its time, until a test
// plants a fault.
class MadeUpFarm : public MadeUpHistory {
 protected:
  struct Lane {
    int night;
    int gpu;
    Result& result;

    bool is(std::string_view case_name) const { return result.case_name == case_name; }
    void fail_if(bool condition, Status status = Status::fail, Cause cause = Cause::mismatch) const {
      if (condition) result = with_status(result, status, cause);
    }
    void give_to_its_program() const {
      result.case_name = std::string(result.id().instance);
      result.test.clear();
    }
    void drop_if(bool condition) const {
      if (condition) result.case_name.clear();
    }
  };

  void run_nights(int nights, const std::function<void(const Lane&)>& plant) {
    std::vector<Result> results;
    for (const int last = night_ + nights; night_ < last;) {
      ++night_;
      for (const std::string& name : cases) add_case(name, plant, results);
    }
    store(results);
  }

  void start_again() { night_ = 0; }

  const LaneHistory& look(const HistoryFilter& filter = {}) {
    history_.reset();
    database_.emplace(file, HistoryDatabase::Access::read);
    return history_.emplace(*database_, filter);
  }

  std::vector<std::string> cases{"a", "b"};
  std::vector<std::string> toolkits{"12.4.131", "12.6.85", "12.9.86", "12.10.1"};
  std::vector<std::string> archs{"sm_90", "compute_80"};
  int gpus = 8;
  double noise = 0.02;

 private:
  void add_case(const std::string& name, const std::function<void(const Lane&)>& plant, std::vector<Result>& results) {
    const Result sound = sound_result(name, night_);
    for (const std::string& toolkit : toolkits) {
      for (const std::string& arch : archs) {
        for (int gpu = 0; gpu < gpus; ++gpu) {
          Result result = sound;
          result.toolkit_version = toolkit;
          result.toolkit = toolkit.substr(0, toolkit.rfind('.'));
          result.arch = arch;
          result.code_hash = toolkit + arch;
          result.host = gpu < 4 ? "node1" : "node2";
          result.device = "GPU-" + std::to_string(gpu);
          result.time_ms = std::normal_distribution(1.0, noise)(random_);
          plant({night_, gpu, result});
          if (!result.case_name.empty()) results.push_back(std::move(result));
        }
      }
    }
  }

  int night_ = 0;
  std::mt19937_64 random_{1};
  std::optional<HistoryDatabase> database_;
  std::optional<LaneHistory> history_;
};

inline void remove_device(Result& result) { result.device = result.device_name = result.cc = result.driver = ""; }

}  // namespace warpcheck
