#include "hunt/finding.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "hunt/generator/kernel_text.hpp"
#include "run/scheduler.hpp"
#include "spec/project.hpp"
#include "spec/yaml.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using Kind = KernelValue::Kind;

std::string values_text(ElementType type, const Column& column) {
  std::vector<std::string> texts;
  for (const std::uint64_t bits : column) texts.push_back(bits_text(type, bits));
  return fmt::format("values: [{}]", join(texts, ", "));
}

class Confirmation {
 public:
  Confirmation(const RandomKernel& kernel, Cause cause, const ProvingGround& ground, Workload& workload)
      : ground_(ground), workload_(workload) {
    const std::set<std::string> ideas = shape_of(kernel, cause);
    finding_ = {kernel, cause, join({ideas.begin(), ideas.end()}, "+")};
  }

  Finding confirm() {
    finding_.doubt = doubt_on_the_gpu();
    if (finding_.doubt.empty()) finding_.doubt = doubt_on_the_cpu();
    return std::move(finding_);
  }

 private:
  std::string case_text(std::string_view control, Spelling spelling) const {
    const std::string driver =
        ground_.gpu == nullptr ? "" : fmt::format(" on {} with driver {}", ground_.gpu->name, ground_.gpu->driver);
    return fmt::format(
        "description: {}\ntags: [hunt, \"{}{}\"]\narchs: [{}]\nparams:\n  build, flags: [[optimised, []], [control, "
        "[{}]]]\nflags: $flags\nsource: |\n{}\n{}",
        yaml_scalar(fmt::format("Found by `warpcheck hunt` in toolkit {}{}.", ground_.toolkit->version, driver)),
        shape_tag, finding_.shape, ground_.target.text(), control,
        indent(trim(source_of(finding_.kernel, spelling)), "  "), execution_keys(finding_.kernel, 0));
  }

  // The first instance is the optimised build, and the second its control.
  Result result_of(const std::string& yaml, std::size_t instance, const Matrix& matrix, GpuPool& pool) const {
    write_file(folder_ / "found.yaml", yaml);
    CompiledProducts products(workload_.compilers, ubsan_flags);
    Result result;
    run_cases({load_case_file({}, folder_ / "found.yaml", "found").at(instance)}, matrix, products, workload_.cache,
              pool, {.jobs = 1}, {.judged = [&](const std::vector<Result>& results) { result = results.at(0); }});
    return result;
  }

  // Runs the instance of the finding's case in a fresh process. Without a GPU, only builds it.
  Result result_on_the_ground(std::size_t instance) const {
    // Building comes first, so that the GPU's other users need not wait for the compiler.
    GpuPool no_devices;
    Result result = result_of(finding_.yaml, instance, {{*ground_.toolkit}}, no_devices);
    if (ground_.gpu == nullptr || result.status == Status::fail) return result;
    const DeviceInfo& gpu = *ground_.gpu;
    const Lease lease = ground_.lease();
    if (gpu.is_exclusive) lease.station().stop_worker();
    GpuPool fresh({gpu});
    return result_of(finding_.yaml, instance, {{*ground_.toolkit}}, fresh);
  }

  std::string doubt_on_the_gpu() {
    std::string doubt;
    for (const char* control : {"-Xptxas, -O0", "-G"}) {
      finding_.yaml = case_text(control, Spelling::as_generated);
      const Status status = result_on_the_ground(1).status;
      doubt = status == Status::pass || status == Status::built ? "" : "it also fails without optimisation";
      if (doubt.empty()) break;
    }
    const Result result = result_on_the_ground(0);
    finding_.evidence = result.detail;
    return result.status == Status::fail ? doubt : fmt::format("in a fresh process it is `{}`", name_of(result.status));
  }

  std::string doubt_on_the_cpu() const {
    GpuPool cpu({}, {.devices = {std::string(cpu_device)}});
    const Result result = result_of(case_text("-G", Spelling::without_ptx), 0, {}, cpu);
    return result.status == Status::pass ? "" : "on the CPU under UBSan: " + result.detail;
  }

  const ProvingGround& ground_;
  Workload& workload_;
  TempFolder folder_;
  Finding finding_;
};

}  // namespace

Finding confirmed_finding(const RandomKernel& kernel, Cause cause, const ProvingGround& ground, Workload& workload) {
  return Confirmation(kernel, cause, ground, workload).confirm();
}

std::set<std::string> shape_of(const RandomKernel& kernel, Cause cause) {
  std::set<std::string> ideas = kernel.shape();
  if (cause != Cause::mismatch || ideas.empty()) ideas.emplace(name_of(cause));
  return ideas;
}

std::string execution_keys(const RandomKernel& kernel, std::size_t index) {
  const std::vector<Column> columns = kernel.evaluate();
  std::string symbols;
  std::string buffers;
  std::string expect;
  std::vector<std::string> args;
  for (std::size_t n = 0; n < kernel.values.size(); ++n) {
    const KernelValue& value = kernel.values[n];
    const std::string name = data_name(kernel, n);
    const std::string_view type = name_of(value.type);
    const std::string first = bits_text(value.type, columns[n][0]);
    if (value.kind == Kind::constant_memory)
      symbols += fmt::format("  {}: {{type: {}, count: {}, fill: {}}}\n", name, type, constant_elements, first);
    if (value.kind == Kind::parameter) args.push_back(fmt::format("{{{}: {}}}", type, first));
    if (value.kind != Kind::load && !value.is_output) continue;
    args.push_back(name);
    buffers +=
        fmt::format("  {}: {{type: {}, {}}}\n", name, type,
                    value.is_output ? fmt::format("count: {}", kernel.threads()) : values_text(value.type, columns[n]));
    if (value.is_output) expect += fmt::format("  {}: {{{}}}\n", name, values_text(value.type, columns[n]));
  }
  return fmt::format("{}buffers:\n{}launch: {{kernel: {}, block: {}, args: [{}]}}\nexpect:\n{}",
                     symbols.empty() ? "" : "symbols:\n" + symbols, buffers, kernel_name(index), kernel.threads(),
                     join(args, ", "), expect);
}

}  // namespace warpcheck
