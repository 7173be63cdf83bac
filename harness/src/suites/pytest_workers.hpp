#pragma once

#include "suites/session.hpp"

namespace warpcheck {

using PytestPiece = std::pair<double, std::vector<std::string>>;  // seconds, and the tests that take them

// How one start of pytest shares the GPU.
struct PytestWorkers {
  unsigned count = 0;  // 0 leaves it to the command
  std::set<std::string> withheld;
  std::vector<PytestPiece> longest;  // which start first
};

// A worker keeps the memory of its earlier tests, so the tests that need more wait for a start with fewer workers,
// unless they are brief. There must be a test, and the crowd must be wider than 1.
PytestWorkers workers_for(const std::vector<std::string>& tests, const Crowd& crowd);

// `listed` is empty before the first start.
PytestWorkers workers_for(const Session& session, const std::set<std::string>& listed);

}  // namespace warpcheck
