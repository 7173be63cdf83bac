#include "run/scheduler.hpp"

#include <gtest/gtest.h>

#include "plan/workload.hpp"

namespace warpcheck {
namespace {

// The tests wait for a file that is written only once the first result has arrived.
TEST(Scheduler, PassesOnEachResultAsItsTestEndsAndRunsOnlyTheWantedTests) {
  const TempFolder folder;
  write_file(folder / "test_a.py", R"(import os, time
def test_done(): assert 0
def test_first(): pass
def test_second():
    while not os.path.exists("heard"): time.sleep(0.01)
)");
  const Case suite{.name = "t",
                   .program = Program{.command = WrittenCommand{"/usr/bin/python3 -m pytest"},
                                      .folder = folder.path(),
                                      .reports = Program::Reports::junit}};
  Workload workload({});
  CompiledProducts products(workload.compilers);
  GpuPool pool({{.id = "GPU-1", .cc = 90}});
  std::vector<std::string> heard;
  const auto judged = [&](const std::vector<Result>& results) {
    heard.push_back(results.at(0).test + " " + std::string(name_of(results.at(0).status)));
    write_file(folder / "heard", "");
  };
  run_cases({suite}, {}, products, workload.cache, pool,
            {.tests_wanted = [](const Result&) { return TestChoice{.except = {"test_a.test_done"}}; }},
            {.judged = judged, .suite_ended = [&](const LaneKey& lane) { heard.push_back(lane.text()); }});
  EXPECT_EQ(heard, (std::vector<std::string>{"test_a.test_first pass", "test_a.test_second pass", "t GPU-1"}));
}

}  // namespace
}  // namespace warpcheck
