#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "worker/execution.hpp"

namespace warpcheck {

// Attempts by test name. A failure outside all tests is stored under the empty name.
using TestAttempts = std::map<std::string, Attempt>;

// JUnit XML, as CTest, pytest, Catch2, doctest and GoogleTest write it.
struct JunitReport {
  enum class Writer { other, pytest, gtest, catch2, doctest };

  TestAttempts tests;
  Writer writer = Writer::other;
  std::optional<std::chrono::sys_seconds> started;
  bool was_stopped = false;  // the XML is whole, but its framework never came to the remaining tests

  // Catch2 and doctest report each section of a test as "test/section".
  bool has_sections() const { return writer == Writer::catch2 || writer == Writer::doctest; }

  // Returns nullopt if the text is no such report, or is cut off.
  static std::optional<JunitReport> of(std::string_view xml);
};

}  // namespace warpcheck
