#include "hunt/finding.hpp"

#include <fmt/format.h>

#include "run/scheduler.hpp"
#include "spec/project.hpp"
#include "spec/yaml.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

class Confirmation {
 public:
  Confirmation(const GeneratedKernel& kernel, Cause cause, const Evidence& evidence, const KernelRunner& runner,
               Workload& workload)
      : runner_(runner), workload_(workload) {
    const std::set<std::string> ideas = shape_of(kernel.shape, cause);
    finding_ = {kernel, cause, join({ideas.begin(), ideas.end()}, "+")};
    tags_ = fmt::format("\"{}{}\"", shape_tag, finding_.shape);
    for (const auto& [setting, shows] : evidence)
      tags_ += fmt::format(", \"{}{}\"", shows ? wrong_tag : right_tag, setting);
  }

  Finding confirm() {
    finding_.doubt = doubt_on_the_gpu();
    if (finding_.doubt.empty() && !finding_.kernel.code_for_cpu.empty()) finding_.doubt = doubt_on_the_cpu();
    return std::move(finding_);
  }

 private:
  std::string case_text(std::string_view control, Spelling spelling) const {
    const std::string driver =
        runner_.gpu == nullptr ? "" : fmt::format(" on {} with driver {}", runner_.gpu->name, runner_.gpu->driver);
    return fmt::format(
        "description: {}\ntags: [hunt, {}]\narchs: [{}]\nparams:\n  build, flags: [[optimised, []], [control, "
        "[{}]]]\nflags: $flags\n{}source: |\n{}\n{}",
        yaml_scalar(fmt::format("Found by `warpcheck hunt` in toolkit {}{}.", runner_.toolkit->version, driver)), tags_,
        runner_.target.text(), control,
        // A race that shrinking has followed must show in the case, and must not be missed in its control.
        finding_.kernel.repeat > 1 ? fmt::format("repeat: {}\n", 10 * finding_.kernel.repeat) : "",
        indent(trim(source_of(finding_.kernel, spelling)), "  "), execution_keys(finding_.kernel, 0));
  }

  // The first instance is the optimised build, and the second its control.
  Result run_instance(const std::string& yaml, std::size_t instance, const Matrix& matrix, GpuPool& pool) const {
    write_file(folder_ / "found.yaml", yaml);
    CompiledProducts products(workload_.compilers, ubsan_flags);
    Result result;
    run_cases({load_case_file({}, folder_ / "found.yaml", "found").at(instance)}, matrix, products, workload_.cache,
              pool, {.jobs = 1}, {.judged = [&](const std::vector<Result>& results) { result = results.at(0); }});
    return result;
  }

  // Runs the instance of the finding's case in a fresh process. Without a GPU, only builds it.
  Result fresh_result(std::size_t instance) const {
    // Building comes first, so that the GPU's other users need not wait for the compiler.
    GpuPool no_devices;
    Result result = run_instance(finding_.yaml, instance, {{*runner_.toolkit}}, no_devices);
    if (runner_.gpu == nullptr || result.status == Status::fail) return result;
    const DeviceInfo& gpu = *runner_.gpu;
    const Lease lease = runner_.lease();
    if (gpu.is_exclusive) lease.station().stop_worker();
    GpuPool fresh({gpu});
    return run_instance(finding_.yaml, instance, {{*runner_.toolkit}}, fresh);
  }

  std::string doubt_on_the_gpu() {
    std::string doubt;
    for (const char* control : {"-Xptxas, -O0", "-G"}) {
      finding_.yaml = case_text(control, Spelling::as_generated);
      const Status status = fresh_result(1).status;
      doubt = status == Status::pass || status == Status::built ? "" : "it also fails without optimisation";
      if (doubt.empty()) break;
    }
    const Result result = fresh_result(0);
    finding_.detail = result.detail;
    return is_unexpected_failure(result.status) ? doubt
                                                : fmt::format("in a fresh process it is `{}`", name_of(result.status));
  }

  std::string doubt_on_the_cpu() const {
    GpuPool cpu({}, {.devices = {std::string(cpu_device)}});
    const Result result = run_instance(case_text("-G", Spelling::for_cpu), 0, {}, cpu);
    return result.status == Status::pass ? "" : "on the CPU under UBSan: " + result.detail;
  }

  const KernelRunner& runner_;
  Workload& workload_;
  TempFolder folder_;
  Finding finding_;
  std::string tags_;
};

}  // namespace

Finding confirmed_finding(const GeneratedKernel& kernel, Cause cause, const Evidence& evidence,
                          const KernelRunner& runner, Workload& workload) {
  return Confirmation(kernel, cause, evidence, runner, workload).confirm();
}

std::set<std::string> shape_of(std::set<std::string> ideas, Cause cause) {
  if (cause != Cause::mismatch || ideas.empty()) ideas.emplace(name_of(cause));
  return ideas;
}

}  // namespace warpcheck
