// The commands that warpcheck starts itself.

#include "cli/commands.hpp"
#include "data/on_demand.hpp"
#include "reference/evaluator.hpp"
#include "worker/worker_main.hpp"

namespace warpcheck {

Action define_worker(CLI::App& command) {
  const auto kind = std::make_shared<std::string>();
  command.add_option("kind", *kind)->required()->check(CLI::IsMember({"gpu", "cpu"}));
  return
      [kind](const CommonOptions&) -> ExitCode { serve_as_worker(*kind == "gpu" ? DeviceKind::gpu : DeviceKind::cpu); };
}

Action define_evaluate(CLI::App& command) {
  const auto request = std::make_shared<std::string>();
  command.add_option("request", *request)->required();
  return [request](const CommonOptions&) {
    evaluate_here(*request);
    return ExitCode::ok;
  };
}

Action define_values(CLI::App&) {
  return [](const CommonOptions&) {
    serve_values();
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
