#include "run/test_listing.hpp"

#include <fmt/format.h>

#include "run/program_job.hpp"
#include "support/errors.hpp"

namespace warpcheck {

std::vector<std::string> list_tests(const Case& instance, Workload& workload, const DeviceInfo* gpu) {
  const auto refusal = [&](const std::string& why) {
    return HostError(fmt::format("the tests of {} cannot be listed: {}", instance.name, why));
  };
  const std::vector<Case> cases{instance};
  std::vector<Build> builds = plan_builds(cases, workload.matrix);
  if (instance.needs_build() && builds.empty()) throw refusal("no CUDA toolkit was found");
  auto built = std::make_shared<const BuiltCode>();
  if (!builds.empty()) {
    builds[0].gpu = gpu;
    builds[0].threads = core_count();
    built = load_built_code(workload.products->code(builds[0]), builds[0]);
    if (!built->product.built()) throw refusal(build_failure_of(built->product, instance).detail);
  }
  const auto project = built->external ? std::optional(workload.products->open(built->order)) : std::nullopt;
  const DeviceInfo none;
  const ProgramLane lane{instance,
                         gpu != nullptr ? *gpu : none,
                         nullptr,
                         built->product,
                         built->archs,
                         project,
                         watcher_in(workload.cache),
                         [](bool) { return false; }};
  Suite suite(lane, framework_for(lane), nullptr);
  std::vector<std::string> tests = suite.names();
  if (!suite.listing().passed()) throw refusal(suite.listing().verdict().detail);
  std::erase_if(tests, [choice = TestChoice{instance.program->chosen_tests}](const std::string& test) {
    return !choice.wants(test);
  });
  return tests;
}

}  // namespace warpcheck
