#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "gpus/gpu_pool.hpp"
#include "model/compatibility.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "toolchain/compilers.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/sanitizer.hpp"
#include "toolchain/toolkit_search.hpp"
#include "worker/driver_search.hpp"

namespace warpcheck {
namespace {

class Doctor {
 public:
  explicit Doctor(const QueryPrinter& out) : out_(out) {}

  void describe(const Toolkit& toolkit) const {
    say({{"kind", "toolkit"},
         {"toolkit", toolkit.name},
         {"toolkit_version", toolkit.version},
         {"nvcc", toolkit.nvcc.string()},
         {"host_compiler", toolkit.host_compiler.version},
         {"archs", toolkit.archs}},
        fmt::format("toolkit {:<6} {:<10} {}", toolkit.name, toolkit.version, toolkit.nvcc.string()));
  }

  void describe(const DeviceInfo& gpu) const {
    const std::string cuda = gpu.cuda_version_text();
    say({{"kind", "device"},
         {"device", gpu.id},
         {"index", gpu.index},
         {"device_name", gpu.name},
         {"cc", gpu.cc_text()},
         {"driver", gpu.driver},
         {"kernel_driver", gpu.kernel_driver},
         {"driver_name", gpu.driver_name},
         {"cuda_version", cuda},
         {"memory_bytes", gpu.memory}},
        fmt::format("GPU {}: {}, compute capability {}, {} GiB, driver {} (CUDA {}{}), {}", gpu.index, gpu.name,
                    gpu.cc_text(), gpu.memory >> 30, gpu.driver, cuda,
                    gpu.kernel_driver.empty() || gpu.kernel_driver == gpu.driver
                        ? ""
                        : ", on kernel module " + gpu.kernel_driver,
                    gpu.id));
  }

  void describe(const Toolkit& toolkit, const DeviceInfo& gpu) const {
    const auto obstacle = [&](Arch::Form form) {
      const auto fits = [&](const std::string& name) {
        const Arch arch = parse_target(name).archs.at(0);
        return arch.form == form && loads_on(arch, gpu.cc);
      };
      if (std::ranges::any_of(toolkit.archs, fits)) return driver_shortfall(toolkit.version, form, "", gpu);
      return fmt::format("toolkit {} has no {} for this GPU", toolkit.name,
                         form == Arch::Form::ptx ? "PTX" : "machine code");
    };
    const std::string machine_code = obstacle(Arch::Form::machine_code);
    const std::string ptx = obstacle(Arch::Form::ptx);
    const std::string why = machine_code.empty() ? ptx : machine_code;
    const char* runs = machine_code.empty() ? (ptx.empty() ? "machine code and PTX" : "machine code only")
                                            : (ptx.empty() ? "PTX only" : "nothing");
    say({{"kind", "fit"},
         {"toolkit", toolkit.name},
         {"device", gpu.id},
         {"driver", gpu.driver},
         {"machine_code", machine_code.empty()},
         {"ptx", ptx.empty()},
         {"detail", why}},
        fmt::format("  {:<6} {}{}", toolkit.name, runs, why.empty() ? "" : ": " + why));
  }

  void note(const std::string& text) const { say({{"kind", "note"}, {"detail", text}}, text); }

  void complain(const std::string& text) {
    say({{"kind", "problem"}, {"detail", text}}, "problem: " + text);
    code = ExitCode::incomplete;
  }

  ExitCode code = ExitCode::ok;

 private:
  void say(const JsonRow& row, const std::string& line) const {
    out_.wants_json() ? out_.print_row(row) : out_.print(line + '\n');
  }

  QueryPrinter out_;
};

// A toolkit can be found and still refuse the host compiler, as 12.0 to 12.3 refuse g++ 13.
std::string trouble_compiling(const Toolkit& toolkit, Seconds timeout) {
  Compilation compilation(fs::current_path(), timeout, toolkit.missing_stages);
  std::vector<std::string> words = nvcc_command(toolkit, parse_target(fmt::format("sm_{}", toolkit.default_arch)), {});
  words.insert(words.end(), {"-cubin", "-o", compilation.scratch("empty.cubin"),
                             compilation.write("empty.cu", "__global__ void empty() {}")});
  try {
    if (compilation.run(std::move(words))) return {};
    return fmt::format(
        "{}\nIf it refuses the host compiler, give it a `host_compiler`, or see `warpcheck-install portable`.",
        shorten(trim(compilation.finish({}).log), 600));
  } catch (const HostError& error) {
    return error.what();
  }
}

ExitCode examine(const Selection& selection, const CommonOptions& common) {
  const Config config = common.config();
  GpuPool pool(config, selection);
  const Cache cache;
  Compilers compilers(cache, Seconds(config.build_timeout));
  Doctor doctor(printer_for(common));

  const ToolkitChoice choice = choose_toolkits(config.toolkits, selection.toolkits, compilers.builds);
  for (const Toolkit& toolkit : choice.toolkits) doctor.describe(toolkit);
  for (const std::string& gap : choice.gaps) doctor.complain(gap);
  std::vector<std::string> troubles(choice.toolkits.size());
  parallel_for(troubles.size(), [&](std::size_t n, unsigned) {
    troubles[n] = trouble_compiling(choice.toolkits[n], compilers.timeout);
  });
  for (std::size_t n = 0; n < troubles.size(); ++n) {
    if (!troubles[n].empty())
      doctor.complain(
          fmt::format("toolkit {} cannot compile an empty kernel: {}", choice.toolkits[n].name, troubles[n]));
  }
  if (choice.toolkits.empty() && choice.gaps.empty()) {
    doctor.note(
        "No toolkit: there is no nvcc on PATH, or under CUDA_HOME, /usr/local/cuda*, /opt/cuda*, CONDA_PREFIX or "
        "WARPCHECK_TOOLKITS.");
  }
  try {
    doctor.note("references: " + compilers.host().version);
  } catch (const HostError& error) {
    doctor.note(fmt::format("Only bundles can run: {}.", error.what()));
  }
  try {
    doctor.note("compute-sanitizer: " + find_sanitizer("memcheck", choice.toolkits).program.string());
  } catch (const HostError& error) {
    doctor.note(error.what());
  }
  if (const auto drivers = installed_drivers(); !drivers.empty()) doctor.note("for --driver: " + join(drivers, ", "));
  doctor.note("cache: " + cache.root().string());

  for (const std::string& gap : pool.choice().gaps) doctor.complain(gap);
  if (pool.choice().fell_back_to_cpu && !pool.choice().has_lost_gpus)
    doctor.note("No GPU: no driver is installed. Kernels will run on the CPU, unless the history has GPU results.");
  for (const DeviceInfo& device : pool.choice().devices) {
    if (device.is_cpu()) continue;
    doctor.describe(device);
    for (const Toolkit& toolkit : choice.toolkits) doctor.describe(toolkit, device);
    if (const auto loss = pool.acquire(device, Needs::worker).station().ensure_worker()) doctor.complain(loss->detail);
  }
  return doctor.code;
}

}  // namespace

Action define_doctor(CLI::App& command) {
  const auto selection = std::make_shared<Selection>();
  add_selection_flags(command, *selection);
  return [selection](const CommonOptions& common) { return examine(*selection, common); };
}

}  // namespace warpcheck
