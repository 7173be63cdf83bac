#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/drift_output.hpp"

namespace warpcheck {

Action define_drift(CLI::App& command) {
  auto options = std::make_shared<QueryOptions>();
  add_case_arguments(command, *options);
  add_query_flags(command, *options, up_to_this_run);
  return [options](const CommonOptions& common) {
    auto twin = open_twin(common, *options);
    const OpenQuery query(common, *options);
    if (query.check_for_results()) print_drift(query.out, find_drift(query.history, &twin.get()->history));
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
