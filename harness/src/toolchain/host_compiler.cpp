#include "toolchain/host_compiler.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "support/archive.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

struct HostProbe {
  std::string version;
  std::vector<std::string> programs;
  std::vector<std::string> include_folders;
  std::vector<std::string> library_folders;
  bool linker_lists_inputs = false;
};
WARPCHECK_ARCHIVED(HostProbe, version, programs, include_folders, library_folders, linker_lists_inputs)

HostProbe probe_host_compiler(const fs::path& path) {
  const auto ask = [&](std::vector<std::string> words) {
    words.insert(words.begin(), path);
    const Finished finished = run_command({words, {}, {{"LC_ALL", "C"}}});
    if (!finished.success()) throw HostError(fmt::format("{} does not work: {}", path.string(), trim(finished.output)));
    return finished.output;
  };
  HostProbe probe{std::string(first_line(ask({"--version"}))), {path}, {}, {}};
  for (const char* name : {"cc1plus", "as", "ld"}) {
    const auto program = find_program(trim(ask({fmt::format("-print-prog-name={}", name)})));
    if (program) probe.programs.push_back(*program);
  }
  probe.linker_lists_inputs = contains(run_command({{path, "-Wl,--help"}}).output, "--dependency-file");
  bool listing_folders = false;
  for (const std::string& line : split(ask({"-E", "-v", "-x", "c++", "/dev/null"}), '\n')) {
    if (listing_folders && line.starts_with(' ')) probe.include_folders.emplace_back(trim(line));
    if (line.starts_with("#include ") || line.starts_with("End of search")) listing_folders = line[0] == '#';
    if (line.starts_with("LIBRARY_PATH=")) probe.library_folders = split(line.substr(line.find('=') + 1), ':');
  }
  return probe;
}

}  // namespace

HostCompiler inspect_host_compiler(const std::string& name, BuildCache& builds) {
  const auto path = find_program(name);
  if (!path) throw HostError(fmt::format("the host compiler {} is not installed", name));
  Hasher identity;
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"}) {
    identity.add(environment_variable(variable).value_or(""));
  }

  Hasher question = identity;
  const Digest key =
      question.add("host probe 2").add(stat_signature(*path)).add(environment_variable("PATH").value_or("")).digest();
  auto stored = builds.cache().read(key);
  if (!stored) builds.cache().write(key, *(stored = archived(probe_host_compiler(*path))));
  auto probe = unarchived<HostProbe>(std::move(*stored));
  probe.library_folders.emplace_back("/usr/local/lib");  // the linker searches it by default

  for (const std::string& program : probe.programs) identity.add(builds.digests().digest(program));
  return {*path,
          probe.version,
          probe.include_folders,
          probe.library_folders,
          identity.add(probe.version).digest(),
          probe.linker_lists_inputs};
}

HostCompiler default_host_compiler(BuildCache& builds) {
  return inspect_host_compiler(environment_variable("CXX").value_or("g++"), builds);
}

std::string host_compiler_release(std::string_view text) {
  static const RE2 of_clang(R"(clang version (\d+(?:\.\d+)+))", RE2::Latin1);
  static const RE2 of_gcc(R"(^\S*(?:GCC:|cc|\+\+)\S* \(.*?\) (\d+(?:\.\d+)+))", RE2::Latin1);
  std::string version;
  if (RE2::PartialMatch(text, of_clang, &version)) return "clang " + version;
  return RE2::PartialMatch(text, of_gcc, &version) ? "gcc " + version : "";
}

}  // namespace warpcheck
