#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

// A result's `case_name`. It names an instance, or one test inside an instance's program: "solver[n=4]::Suite.Test".
// Both parts point into the text that they were read from.
struct CaseName {
  std::string_view instance;
  std::string_view test;  // empty for the instance as a whole

  std::string text() const;
  // The names of all the instance's tests start with this.
  std::string prefix_of_tests() const;
  // Returns "solver" for "solver[n=4]".
  std::string_view without_parameters() const { return instance.substr(0, instance.find('[')); }

  // A parameter's value or a test's name may hold the separator too, so a text can be read in several ways. The reading
  // with the longest instance comes first.
  static std::vector<CaseName> readings_of(std::string_view text);
  // Reads the text as that instance or as one of its tests, if it is either.
  static std::optional<CaseName> within(std::string_view instance, std::string_view text);
};

}  // namespace warpcheck
