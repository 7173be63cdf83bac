#pragma once

#include <set>
#include <span>

#include "suites/stage.hpp"

// ctest starts each test as `warpcheck launch ORDERS NAME COMMAND...`. The launcher gives the test its own driver log
// and the lane's GPU and driver, whatever its properties say, and then becomes the test, so that ctest sees no change.
namespace warpcheck {

struct LaunchOrders {
  std::string folder;  // for the files below
  std::vector<std::string> gpus;
  // These stand before whatever the test's own variables hold.
  std::string libraries;
  std::string programs;
  std::string search_path;  // where ctest would look for the test's program
  std::string sanitizer;    // with the next, empty for a plain run
  std::string sanitizer_tool;
  std::set<std::string> unsanitized;
  unsigned staggered = 0;  // so many of the first tests start one by one

  fs::path write() const;

  // Exists if the test was launched.
  fs::path driver_log(std::string_view test) const;
  fs::path sanitizer_log(std::string_view test) const;
  // Exists if the test's program could not be started, and says why.
  fs::path refusal(std::string_view test) const;
};

// Takes the arguments after `launch`, with their closing null. Returns only if the test cannot be started.
int launch_test(std::span<char*> arguments);

}  // namespace warpcheck
