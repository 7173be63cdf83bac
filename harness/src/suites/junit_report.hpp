#pragma once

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
  TestAttempts tests;
  // Catch2 and doctest report each section of a test as "test/section". Catch2 may also exit with its number of
  // failures.
  bool has_sections = false;

  // Returns nullopt if the text is no such report, or is cut off.
  static std::optional<JunitReport> of(std::string_view xml);
};

}  // namespace warpcheck
