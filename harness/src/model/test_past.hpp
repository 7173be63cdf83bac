#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace warpcheck {

// A test's share of the GPU's memory is recorded as this multiple of what was measured.
inline constexpr double gpu_share_margin = 1.1;

// What the history last saw of a test on one model of GPU. It decides where, when and beside what the test runs.
struct TestPast {
  double seconds = 0;  // 0 if unknown
  double gpu_share = 0;
  std::string detail;
  std::map<std::string, std::int64_t> last_run_on;  // by card; a later run has a higher number
};

// The tests of one instance. The empty name stands for the instance as a whole.
struct CasePast {
  std::map<std::string, TestPast> tests;

  const TestPast& of(const std::string& test) const {
    static const TestPast unknown;
    return tests.contains(test) ? tests.at(test) : unknown;
  }
  std::int64_t last_run(const std::string& test, const std::string& card) const {
    return of(test).last_run_on.contains(card) ? of(test).last_run_on.at(card) : 0;
  }
};

// By the names of an instance and of a model.
using Pasts = std::map<std::pair<std::string, std::string>, CasePast>;

}  // namespace warpcheck
