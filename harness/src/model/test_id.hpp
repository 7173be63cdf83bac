#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace warpcheck {

// A result's `case_name`. It names an instance, or one test inside an instance's program: "solver[n=4]::Suite.Test".
// Both parts point into the text that they were read from.
struct TestId {
  std::string_view instance;
  std::string_view test;  // empty for the instance as a whole

  std::string text() const;
  // Returns "solver" for "solver[n=4]".
  std::string_view without_parameters() const { return instance.substr(0, instance.find('[')); }

  // Returns the names and values in "solver[n=4,fn=sinf]". A value may hold commas.
  std::vector<std::pair<std::string, std::string>> parameters() const;

  // Splits a text whose test is known. The text must end with that test's name.
  static TestId ending_in(std::string_view text, std::string_view test);
  // Splits the text at the first "::" that is not among the parameters, for when the instances are not known.
  static TestId of(std::string_view text);
  // Returns every way to split the text into an instance and a test, longest instance first. There can be several,
  // since a parameter's value or a test's name may also contain "::".
  static std::vector<TestId> readings_of(std::string_view text);
  // Splits the text if it names `instance` or one of its tests. Returns nullopt otherwise.
  static std::optional<TestId> within(std::string_view instance, std::string_view text);
};

}  // namespace warpcheck
