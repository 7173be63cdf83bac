#include "run/job.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "model/compatibility.hpp"
#include "model/lane_key.hpp"
#include "support/text.hpp"
#include "toolchain/kernel_build.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/program_build.hpp"

namespace warpcheck {
namespace {

// Runs the static checks of a lane that has no device. With no GPU to select an arch, every arch of the build must
// pass. The job's result describes the last arch that is machine code.
Verdict check_without_device(Job& job) {
  const Case& instance = *job.instance;
  bool has_machine_code = false;
  Verdict verdict;
  for (const CompiledCode& code : job.built->code) {
    StaticCheck check = check_statically(instance, code, 0);
    const bool is_machine_code = code.arch.form == Arch::Form::machine_code;
    has_machine_code = has_machine_code || is_machine_code;
    verdict = check.verdict;
    if (is_machine_code || !verdict.passed()) job.check = std::move(check);
    if (!verdict.passed()) break;
  }
  job.check.describe_code(job.lane.result);
  if (!verdict.passed()) return verdict;
  if (!instance.is_build_only()) return Verdict::built();
  const bool has_limits = instance.limits.registers || instance.limits.spill_bytes;
  if (has_limits && has_machine_code && job.check.kernels.empty()) {
    return Verdict::failed(Cause::arguments, "the compiled code has no kernel to hold against `limits`");
  }
  if (has_limits && !has_machine_code) return Verdict::built("`limits` are on machine code, and this target has none");
  return Verdict::pass();
}

std::optional<Verdict> take_references(Job& job, References& references, int cuda_arch, const MacroFlags& macros) {
  job.ready = &references.compute_once(*job.instance, *job.lane.device, cuda_arch, macros);
  if (job.ready->data.verdict.passed()) return std::nullopt;
  return job.ready->data.verdict;
}

std::optional<Verdict> prepare_cpu_job(Job& job, References& references) {
  const Product& library = references.cpu_library(*job.instance, {});
  if (!library.built()) {
    const Status status = library.failure == Cause::needs_gpu ? Status::skip : Status::fail;
    return Verdict{status, library.failure, build_failure_text(library.log, *job.instance)};
  }
  job.built = std::make_shared<BuiltCode>(BuiltCode{.image = cpu_module(library)});
  job.module = &job.built->image;
  return take_references(job, references, 0, {});
}

Verdict judge_expected_build_error(const Product& product, const Case& instance) {
  const std::string& wanted = *instance.expect_build_error;
  if (product.built())
    return Verdict::failed(Cause::no_error,
                           fmt::format("expected a build error that matches {}, but it compiled", wanted));

  // Indented lines quote the source, where the message of a static_assert stands whether it fired or not.
  const RE2 pattern(wanted, RE2::Quiet);
  const auto is_the_error = [&](const std::string& line) {
    return !line.starts_with(' ') && !contains(line, ": warning") && RE2::PartialMatch(line, pattern);
  };
  if (!product.compiler_crashed && std::ranges::any_of(split(product.log, '\n'), is_the_error)) return Verdict::pass();
  Verdict verdict = build_failure_of(product, instance);
  verdict.detail += fmt::format("\nexpected an error that matches {}", wanted);
  return verdict;
}

std::optional<Toolkit> toolkit_of(const UsedCompiler& own, Toolkit ordered, std::span<const Toolkit> installed) {
  if (own.name.empty()) return std::nullopt;
  const auto same = std::ranges::find(installed, own.version, &Toolkit::version);
  if (own.name == "nvcc" && same != installed.end()) return *same;
  ordered.name = own.toolkit_name();
  // clang takes its CUDA runtime from the toolkit that it is given.
  if (own.name == "nvcc") ordered.version = own.version;
  return ordered;
}

std::optional<Verdict> prepare_external_job(Job& job) {
  if (!job.built) job.built = std::make_shared<BuiltCode>();
  const DeviceInfo* device = job.lane.device;
  const BuiltCode& built = *job.built;
  if (built.external && built.order.is_target_named)
    require_target(built.external->targets, built.order.target, device != nullptr ? device->cc : 0);
  if (device == nullptr) return Verdict::built();
  if (job.toolkit == nullptr) return std::nullopt;

  const DeviceInfo& gpu = *device;
  const std::vector<Arch> archs = job.instance->needs_build()
                                      ? archs_of(parse_target(job.lane.result.arch), *job.toolkit)
                                      : std::vector<Arch>{{Arch::Form::machine_code, gpu.cc}};
  const Arch arch = arch_to_load(archs, gpu.cc).value_or(archs.at(0));
  std::string shortfall = driver_shortfall(job.toolkit->version, arch.form, "", gpu);
  if (shortfall.empty() || tries_regardless(*job.instance)) return std::nullopt;
  return Verdict::skipped(Cause::driver_too_old, std::move(shortfall));
}

}  // namespace

Verdict build_failure_of(const Product& product, const Case& instance) {
  return Verdict::failed(Cause::build, build_failure_text(product.log, instance),
                         {.compiler_crashed = product.compiler_crashed, .compiler_hung = product.compiler_hung});
}

std::uint64_t BuiltCode::bytes() const {
  std::uint64_t total = product.log.size();
  for (const SharedModule* shared : {&image, &pieces}) {
    for (const std::string& piece : shared->module.pieces) total += piece.size();
  }
  return total;
}

void Job::use(std::shared_ptr<const BuiltCode> code) {
  built = std::move(code);
  if (!built || !built->external || lane.skip) return;
  const ExternalBuild& project = *built->external;
  if (built->own_toolkit) {
    toolkit = &*built->own_toolkit;
    lane.result.toolkit = toolkit->name;
    lane.result.toolkit_version = project.own_compiler.version;
  }
  if (!built->order.is_target_named && lane.device != nullptr && !project.targets.empty())
    lane.result.arch = loaded_target(project.targets, lane.device->cc).text();
}

Job Job::moved_to(const Lane& other) const {
  Job job = *this;
  job.lane.device = other.device;
  job.lane.partners = other.partners;
  job.lane.result.gpus = other.result.gpus;
  place_on(*other.device, job.lane.result);
  return job;
}

MacroFlags Job::macros_for(const Arch& arch) const {
  return macro_flags(instance->compiler_macros, toolkit->version, built->archs, arch);
}

std::shared_ptr<const BuiltCode> load_built_code(Product product, const Build& build,
                                                 std::span<const Toolkit> installed) {
  auto built = std::make_shared<BuiltCode>(BuiltCode{std::move(product), archs_of(build.target, *build.toolkit)});
  const Case& instance = *build.cases.at(0);
  if (instance.is_external() && ExternalBuild::is_in(built->product)) {
    built->external = ExternalBuild::of(built->product);
    built->order = build;
    built->own_toolkit = toolkit_of(built->external->own_compiler, *build.toolkit, installed);
    return built;
  }
  if (!built->product.built()) return built;
  if (instance.program) {
    built->code = read_program_code(built->product, built->archs);
    return built;
  }

  KernelBuild kernels = read_kernel_build(built->product, built->archs, *instance.instantiations);
  built->code = std::move(kernels.code);
  built->image.has_variables =
      std::ranges::any_of(built->code, [](const CompiledCode& code) { return !code.symbols_by_name.empty(); });
  built->pieces.has_variables = built->image.has_variables || kernels.files.contains(std::string(device_runtime_file));
  built->pieces.module.needs_linking = true;
  for (auto& [name, contents] : kernels.files) {
    SharedModule& shared = name == image_file ? built->image : built->pieces;
    shared.id = Hasher().add(shared.id).add(name).add(built->product.files.at(name).digest).digest();
    shared.module.uses_heap |= contains(contents, "malloc");
    shared.module.pieces.push_back(std::move(contents));
  }
  // List variables only for unlinked code. Linked code may hold the device runtime, whose variables the driver owns.
  if (built->pieces.module.pieces.empty()) {
    for (const CompiledCode& code : built->code) {
      for (const auto& [name, symbol] : code.symbols_by_name) built->image.variables.push_back(symbol);
    }
  }
  return built;
}

std::optional<Verdict> prepare_job(Job& job, References& references) {
  const Case& instance = *job.instance;
  if (job.toolkit == nullptr || !instance.needs_build())
    return instance.is_external() ? prepare_external_job(job) : prepare_cpu_job(job, references);
  const BuiltCode& built = *job.built;
  if (instance.expect_build_error) return judge_expected_build_error(built.product, instance);
  const bool has_tests_to_run = built.external && job.lane.device != nullptr;
  if (!built.product.built() && !has_tests_to_run) return build_failure_of(built.product, instance);
  if (instance.is_external()) return prepare_external_job(job);
  if (job.lane.device == nullptr) return check_without_device(job);

  const DeviceInfo& gpu = *job.lane.device;
  const Arch arch = arch_to_load(built.archs, gpu.cc).value_or(built.archs.at(0));
  const auto code = std::ranges::find(built.code, arch, &CompiledCode::arch);
  if (!tries_regardless(instance)) {
    std::string shortfall =
        driver_shortfall(job.toolkit->version, arch.form, code == built.code.end() ? "" : code->ptx_version, gpu);
    if (!shortfall.empty()) return Verdict::skipped(Cause::driver_too_old, std::move(shortfall));
  }

  job.check = check_statically(instance, *code, gpu.cc);
  job.check.describe_code(job.lane.result);
  // A known excess over the limits must not stop the checks of what the code computes.
  if (job.check.only_exceeds_limits && std::ranges::count(instance.known, Cause::resources, &KnownFailure::cause) > 0) {
    job.excess = job.check.verdict;
  } else if (!job.check.verdict.passed()) {
    return job.check.verdict;
  }
  if (instance.program) return std::nullopt;
  job.uses_jit = arch.form == Arch::Form::ptx;
  const bool driver_links = job.uses_jit && !built.pieces.module.pieces.empty();
  job.module = driver_links ? &built.pieces : &built.image;
  return take_references(job, references, 10 * arch.number, job.macros_for(arch));
}

}  // namespace warpcheck
