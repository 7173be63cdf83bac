#include "toolchain/toolkit_probe.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "support/archive.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/host_compiler.hpp"

namespace warpcheck {
namespace {

// Hashes the environment variables that change nvcc's output but appear in no dependency list.
Hasher nvcc_environment() {
  Hasher state;
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "PTXAS_FLAGS", "CUDAFE_FLAGS",
                               "OCG_FLAGS", "INCLUDES", "SYSTEM_INCLUDES", "LIBRARIES"}) {
    state.add(environment_variable(variable).value_or(""));
  }
  return state;
}

// Returns the value of a variable in the output of `nvcc --dryrun`.
std::string setting_of(const std::string& dry_run, const std::string& name) {
  const std::size_t at = dry_run.rfind("#$ " + name + "=");
  return at == std::string::npos ? "" : std::string(first_line(std::string_view(dry_run).substr(at + name.size() + 4)));
}

std::string cached_answer(const fs::path& nvcc, const Digest& behind, std::vector<std::string> words,
                          const Cache& cache) {
  const Digest key = nvcc_environment()
                         .add(words)
                         .add(behind)
                         .add(stat_signature(nvcc))
                         .add(stat_signature(nvcc.parent_path() / "nvcc.profile"))
                         .add(environment_variable("PATH").value_or(""))
                         .digest();
  if (auto answer = cache.read(key)) return std::move(*answer);
  words.insert(words.begin(), nvcc);
  const TempFolder scratch;
  const Finished finished =
      run_command({words, scratch.path(), {{"TMPDIR", scratch.path()}}}, {.timeout = Seconds(120)});
  if (!finished.success()) {
    throw HostError(fmt::format("{} {}: {}", nvcc.string(), finished.exit.text(), shorten(trim(finished.output), 400)));
  }
  cache.write(key, finished.output);
  return finished.output;
}

// Returns the stat signature of the real nvcc behind a wrapper script, or zero if `wrapper` is nvcc itself. The
// script's own signature does not change when the toolkit behind it is replaced.
Digest nvcc_behind(const fs::path& wrapper, const Cache& cache) {
  if (fs::exists(wrapper.parent_path() / "nvcc.profile")) return {};
  try {
    const Digest home = digest_of(environment_variable("CUDA_HOME").value_or(""));
    return stat_signature(
        setting_of(cached_answer(wrapper, home, {"--dryrun", "-fatbin", "probe.cu"}, cache), "_HERE_") + "/nvcc");
  } catch (const HostError&) {
    return {};  // nvcc may still work with the host compiler that the config names
  }
}

std::string ask_nvcc(const fs::path& nvcc, std::vector<std::string> words, const Cache& cache) {
  return cached_answer(nvcc, nvcc_behind(nvcc, cache), std::move(words), cache);
}

std::vector<std::string> all_matches(const std::string& text, const RE2& pattern) {
  std::vector<std::string> matches;
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) matches.push_back(match);
  return matches;
}

std::vector<std::string> libraries_in(const std::vector<std::string>& folders) {
  std::set<std::string> names;
  std::error_code absent;
  for (const std::string& folder : folders) {
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
      const std::string stem = entry.path().stem();
      const bool linkable = entry.path().extension() == ".a" || entry.path().extension() == ".so";
      if (linkable && stem.starts_with("lib")) names.insert(stem.substr(3));
    }
  }
  return {names.begin(), names.end()};
}

// Returns the folders that belong to the toolkit among those in which nvcc looks for a stage.
std::vector<std::string> stage_folders(const fs::path& nvcc, const std::string& dry_run) {
  std::string path = setting_of(dry_run, "PATH");
  const std::string inherited = environment_variable("PATH").value_or("");
  if (path.ends_with(inherited)) path.resize(path.size() - inherited.size());
  // Debian keeps some stages beside the script that starts nvcc.
  return split(fmt::format("{}:{}:{}", setting_of(dry_run, "CICC_PATH"), path, nvcc.parent_path().native()), ':');
}

// Returns a digest of the toolkit's stages, and notes those that it lacks.
Digest examine_stages(Toolkit& toolkit, const std::string& dry_run, FileDigests& digests) {
  Hasher stages;
  stages.add(digests.digest(toolkit.nvcc)).add(digests.digest(setting_of(dry_run, "_HERE_") + "/nvcc.profile"));
  stages.add(digests.digest(setting_of(dry_run, "NVVMIR_LIBRARY_DIR") + "/libdevice.10.bc"));
  const std::vector<std::string> folders = stage_folders(toolkit.nvcc, dry_run);
  for (const char* stage : {"cicc", "ptxas", "nvlink", "fatbinary", "cudafe++"}) {
    const auto folder = std::ranges::find_if(
        folders, [&](const std::string& place) { return !place.empty() && digests.exists(place, stage); });
    if (folder == folders.end()) toolkit.missing_stages.emplace_back(stage);
    stages.add(folder == folders.end() ? Digest() : digests.digest(*folder + "/" + stage));
  }
  return stages.digest();
}

}  // namespace

std::string toolkit_version(const fs::path& nvcc, const Cache& cache) {
  static const RE2 pattern(R"(, V(\d+\.\d+\.\d+))");
  std::string version;
  if (!RE2::PartialMatch(ask_nvcc(nvcc, {"--version"}, cache), pattern, &version)) {
    throw HostError(nvcc.string() + " does not tell its version");
  }
  return version;
}

Toolkit inspect_toolkit(const fs::path& nvcc, const ToolkitRequest& request, BuildCache& builds) {
  Toolkit toolkit{.version = toolkit_version(nvcc, builds.cache()), .flags = request.flags, .nvcc = nvcc};
  std::vector<std::string> dry_words{"--dryrun", "-fatbin", "probe.cu"};
  if (!request.host_compiler.empty()) {
    toolkit.flags.insert(toolkit.flags.begin(), {"-ccbin", request.host_compiler});
    dry_words.insert(dry_words.end(), {"-ccbin", request.host_compiler});
  }
  const std::string dry_run = ask_nvcc(nvcc, dry_words, builds.cache());

  static const RE2 first_step(R"((?m)^#\$ ((?:"[^"]*"|[^\s"])+) .*-D__CUDA_ARCH__=(\d+)0 )");
  static const RE2 quoted_folder(R"re("(?:-I|-L)?(/[^"]+)")re");
  // The archs are read from --help, because --list-gpu-code omits those with a suffix, such as sm_90a.
  static const RE2 arch(R"('((?:sm|compute)_\d+[af]?)')");
  std::string host_compiler;
  if (!RE2::PartialMatch(dry_run, first_step, &host_compiler, &toolkit.default_arch)) {
    throw HostError(nvcc.string() + " does not tell its steps");
  }
  toolkit.host_compiler = inspect_host_compiler(replace_all(host_compiler, "\"", ""), builds);
  const std::vector<std::string> archs = all_matches(ask_nvcc(nvcc, {"--help"}, builds.cache()), arch);
  const std::set<std::string> distinct_archs(archs.begin(), archs.end());
  toolkit.archs.assign(distinct_archs.begin(), distinct_archs.end());

  toolkit.include_folders =
      all_matches(setting_of(dry_run, "INCLUDES") + setting_of(dry_run, "SYSTEM_INCLUDES"), quoted_folder);
  toolkit.library_folders = all_matches(setting_of(dry_run, "LIBRARIES"), quoted_folder);
  toolkit.libraries = libraries_in(toolkit.runtime_library_folders());
  toolkit.identity = nvcc_environment()
                         .add(nvcc.native())
                         .add(examine_stages(toolkit, dry_run, builds.digests()))
                         .add(toolkit.host_compiler.identity)
                         .add(toolkit.flags)
                         .digest();
  return toolkit;
}

}  // namespace warpcheck
