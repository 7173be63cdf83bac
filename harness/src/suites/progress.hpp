#pragma once

#include <memory>

#include "suites/ctest_launcher.hpp"
#include "suites/session.hpp"

// The reader of each framework's events.
namespace warpcheck {

std::unique_ptr<Progress> ctest_progress(Session& session, const LaunchOrders& orders,
                                         const std::vector<CmakeTest>& tests);
std::unique_ptr<Progress> pytest_progress(Session& session);
std::unique_ptr<Progress> gtest_progress(Session& session);
std::unique_ptr<Progress> benchmark_progress(Session& session);
std::unique_ptr<Progress> catch2_progress(Session& session);

}  // namespace warpcheck
