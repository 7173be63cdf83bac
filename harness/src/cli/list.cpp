#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "gpus/gpu_pool.hpp"
#include "report/printable.hpp"
#include "run/test_listing.hpp"
#include "spec/project.hpp"

namespace warpcheck {
namespace {

JsonRow listing_row(const Case& instance, const std::string& name) {
  return {
      {"case_name", name},
      {"case_hash", instance.hash},
      {"kind", instance.is_kernel_case() ? "kernel"
               : instance.program        ? "program"
                                         : "build-only"},
      {"file", instance.file.native()},
      {"tags", instance.tags},
      {"description", instance.description},
  };
}

}  // namespace

Action define_list(CLI::App& command) {
  const auto wanted = std::make_shared<std::vector<std::string>>();
  const auto selection = std::make_shared<Selection>();
  command.add_option("cases", *wanted, "Files, folders or names; a suite that is named shows its tests")
      ->type_name("PATH or NAME");
  add_tag_flags(command, *selection);
  return [wanted, selection](const CommonOptions& common) {
    const QueryPrinter out = printer_for(common);
    Workload workload(common.config());
    selection->framework_args = common.framework_args;
    workload.cases = load_cases(workload.config, *wanted, *selection, NameKinds::of_cases_or_tests);
    // Only a build can tell a suite's tests, which nobody should wait for unasked.
    const bool shows_tests =
        (!wanted->empty() || !common.framework_args.empty()) && std::ranges::any_of(workload.cases, &Case::has_tests);
    std::vector<DeviceInfo>& gpus = workload.matrix.devices;
    if (shows_tests) {
      load_sources(workload, *wanted, *selection);
      gpus = GpuPool(workload.config, {}).choice().devices;
      std::erase_if(gpus, std::mem_fn(&DeviceInfo::is_cpu));
      gpus.resize(std::min<std::size_t>(gpus.size(), 1));
    }
    std::multimap<std::string, std::string> asked;
    std::vector<std::string> found;
    for (const Case& instance : workload.cases) {
      if (instance.program) asked.merge(std::multimap(instance.program->globs_by_name));
      std::vector<std::string> tests;
      if (shows_tests && instance.has_tests())
        tests = list_tests(instance, workload, gpus.empty() ? nullptr : gpus.data());
      if (tests.empty() && !(instance.program && !instance.program->chosen_tests.empty())) tests = {""};
      for (const std::string& test : tests) {
        found.push_back(test);
        const std::string name = TestId{instance.name, test}.text();
        common.json ? out.print_row(listing_row(instance, name)) : out.print(printable_line(name) + '\n');
      }
    }
    if (const std::string name = first_unmatched(asked, found); !name.empty())
      throw InputError("there is no case or test '" + name + "'");
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
