#include "suites/jit.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/embedded.hpp"
#include "support/system.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

// NVRTC looks for its built-in headers by name alone, so they come first.
std::vector<std::string> nvrtc_of(const Toolkit& toolkit) {
  for (const fs::path folder : toolkit.runtime_library_folders()) {
    const fs::path nvrtc = folder / ("libnvrtc.so." + version_prefix(toolkit.version, 1));
    if (fs::exists(nvrtc)) return {folder / ("libnvrtc-builtins.so." + version_prefix(toolkit.version, 2)), nvrtc};
  }
  return {};
}

// XLA does not tell which ptxas it has taken, so it gets one that does.
void write_toolkit_for_xla(const fs::path& root, const fs::path& bin) {
  write_file(root / "bin/ptxas", fmt::format(R"(#!/bin/sh
case " $* " in *' -o '*) echo '[warpcheck][CUDA][I] compiled JAX' >>"$CUDA_LOG_FILE" ;; esac
exec {} "$@"
)",
                                             shell_quote((bin / "ptxas").native())));
  fs::permissions(root / "bin/ptxas", fs::perms::owner_exec, fs::perm_options::add);
  fs::create_symlink(bin / "nvlink", root / "bin/nvlink");
  fs::create_symlink(bin.parent_path() / "nvvm", root / "nvvm");
}

}  // namespace

JitCompilers::JitCompilers(const Program& program, const Toolkit* toolkit, const DeviceInfo& gpu, const Cache& cache)
    : settings_(program.jit_experiment.value_or(JitExperiment{toolkit})),
      is_experiment_(program.jit_experiment.has_value()) {
  if (!program.jit && !settings_.toolkit && settings_.optimises && settings_.fuses) return;
  Hasher key;
  key.add("jit").add(settings_.toolkit != nullptr ? settings_.toolkit->identity : Digest()).add(gpu.driver);
  cache_ = cache.folder_of(key.add(settings_.optimises ? 1 : 0).add(settings_.fuses ? 1 : 0).digest());
  hold_.emplace(cache_, FolderLock::Kind::shared);
}

void JitCompilers::install(const fs::path& folder, Environment& environment) const {
  const auto& [toolkit, optimises, fuses, kernels, captured] = settings_;
  for (const std::string file : {"sitecustomize.py", "warpcheck_jit.py", "warpcheck_capture.py"})
    write_file(folder / file, embedded_file("runtime/jit/" + file));
  const nlohmann::json orders{{"toolkit", toolkit != nullptr ? toolkit->version : ""},
                              {"nvrtc", toolkit != nullptr ? nvrtc_of(*toolkit) : std::vector<std::string>()},
                              {"optimises", optimises},
                              {"fuses", fuses},
                              {"notes", kernels.notes},
                              {"good", kernels.good},
                              {"kept", kernels.kept},
                              {"captured", captured}};
  write_file(folder / "orders.json", orders.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  const auto own_path =
      environment.contains("PYTHONPATH") ? environment.at("PYTHONPATH") : environment_variable("PYTHONPATH");
  environment["PYTHONPATH"] = search_path({folder, own_path.value_or("")});

  if (toolkit != nullptr) {
    const fs::path bin = toolkit->nvcc.parent_path();
    environment["TRITON_PTXAS_PATH"] = environment["TRITON_PTXAS_BLACKWELL_PATH"] = bin / "ptxas";
    environment["CUDA_ROOT"] = folder / "xla";
    write_toolkit_for_xla(folder / "xla", bin);
  }
  if (!cache_.empty()) {
    environment["TRITON_CACHE_DIR"] = cache_ / "triton";
    environment["CUPY_CACHE_DIR"] = cache_ / "cupy";
    // Nothing would show that code had come from these two caches, so neither may last.
    environment["TORCHINDUCTOR_CACHE_DIR"] = folder / "inductor";
    environment["JAX_ENABLE_COMPILATION_CACHE"] = "false";
  }
  if (!optimises) environment["DISABLE_PTXAS_OPT"] = "1";
  // torch.compile would load its kernels without Triton.
  if (!kernels.notes.empty()) environment["TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER"] = "0";
  if (!kernels.notes.empty()) environment["TORCHINDUCTOR_COMPILE_THREADS"] = "1";
  // CuPy keeps no PTX in its cache.
  if (!captured.empty()) environment["CUPY_CACHE_IN_MEMORY"] = "1";
}

}  // namespace warpcheck
