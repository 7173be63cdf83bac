#pragma once

#include "suites/framework.hpp"

namespace warpcheck {

// Runs a program that has no tests inside, as often as its case asks, and then under the sanitizer.
Attempt attempt_program(const ProgramLane& lane, const Sanitizer* sanitizer);

// The tests of one lane's program.
class Suite {
 public:
  // Hears of a test whenever more is known of it, and last with `is_final`. The empty name stands for a fault that is
  // no one test's doing.
  using Listener = std::function<void(const std::string& test, const Attempt&, bool is_final)>;

  Suite(const ProgramLane& lane, std::unique_ptr<Framework> framework, const Sanitizer* sanitizer)
      : lane_(lane), framework_(std::move(framework)), sanitizer_(sanitizer) {}

  // Makes one attempt at each chosen test, with all its repeats and its run under the sanitizer. The framework may run
  // other tests as well, such as fixtures. Throws a LateInputError for a glob that chooses none.
  void attempt(TestChoice choice, const Crowd& crowd, const Listener& listener);
  // Returns the names of all the tests, or none if listing() has failed.
  std::vector<std::string> names();
  // Returns the groups that hold chosen tests.
  std::vector<TestGroup> groups(const TestChoice& choice);
  bool declares_locks();
  const Attempt& listing();

  const ProgramLane& lane() const { return lane_; }
  std::string build_failure() const { return lane_.build ? lane_.build->failure : ""; }
  bool can_choose() const { return framework_->can_choose(); }

 private:
  Attempt list();
  void sanitize(std::map<std::string, Attempt>& attempts, const Listener& listener);

  const ProgramLane& lane_;
  std::unique_ptr<Framework> framework_;
  const Sanitizer* sanitizer_;
  std::optional<Attempt> listing_;
  std::optional<std::vector<std::string>> listed_;
};

}  // namespace warpcheck
