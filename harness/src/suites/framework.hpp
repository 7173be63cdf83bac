#pragma once

#include <memory>

#include "suites/session.hpp"

namespace warpcheck {

// The adapter of a test framework. The framework runs its own tests and gives its own verdicts, and the adapter only
// translates.
class Framework {
 public:
  virtual ~Framework() = default;

  // Returns nullopt if the tests become known only as they run, in Session::listed.
  virtual std::optional<std::vector<std::string>> list(Session& /*session*/) { return std::nullopt; }
  // Starts the framework once, and tells the session of each test. It may run only some of the chosen tests.
  virtual void run(Session& session) = 0;

  // Returns nothing unless the framework knows of tests that belong together. Call it after list().
  virtual std::vector<TestGroup> groups() const { return {}; }

  virtual bool can_run_side_by_side() const { return false; }
  virtual bool can_choose() const { return true; }
  // Returns false if list() may mistake the program's other output for names.
  virtual bool list_is_exact() const { return true; }
};

enum class Catch2Version { two, three };

std::unique_ptr<Framework> ctest_adapter(const ProgramLane& lane);
std::unique_ptr<Framework> pytest_adapter();
std::unique_ptr<Framework> gtest_adapter();
std::unique_ptr<Framework> benchmark_adapter();
std::unique_ptr<Framework> catch2_adapter(Catch2Version version);
std::unique_ptr<Framework> doctest_adapter();
// For a command of which only the JUnit report is known.
std::unique_ptr<Framework> junit_adapter();
// Tells the session of the tests in the report that its process has left.
void read_junit_report(Session& session);

// Finds out which framework is behind the lane's program, without running its tests.
std::unique_ptr<Framework> framework_for(const ProgramLane& lane);

// These return the argument that chooses the named tests.
std::string gtest_filter(std::vector<std::string> names);
std::string benchmark_filter(std::vector<std::string> names);

// Returns as many of the first names as fit into one argument, with a backslash before each `special` character.
std::vector<std::string> escaped_for_one_argument(std::vector<std::string> names, std::string_view special);

}  // namespace warpcheck
