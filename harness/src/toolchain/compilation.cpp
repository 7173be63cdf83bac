#include "toolchain/compilation.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "model/flag.hpp"
#include "support/text.hpp"
#include "support/time_limit.hpp"

namespace warpcheck {
namespace {

// Returns whether the tools themselves say this. A log also quotes the source, in indented lines and in the messages
// that the source asks for. The toolkit refuses a host compiler by an #error of its own.
bool tools_say(const RE2& signs, const std::string& log) {
  static const RE2 from_the_source(R"(^\s|#\s*(error|warning|pragma)|static.assert|deprecated)", RE2::Latin1);
  return std::ranges::any_of(split(log, '\n'), [&](const std::string& line) {
    return RE2::PartialMatch(line, signs) &&
           (!RE2::PartialMatch(line, from_the_source) || contains(line, "crt/host_config.h"));
  });
}

// A compiler exits the same way for a fault of the machine as for a syntax error, so only its message tells them apart.
bool blames_the_machine(const std::string& log) {
  static const RE2 signs(
      "No space left on device|Disk quota exceeded|Cannot allocate memory|virtual memory exhausted|Read-only file "
      "system|"
      "Input/output error|Too many open files|Resource temporarily unavailable|File size limit exceeded|File too large|"
      "[Cc](an|ould )not (open output|write to)|error while writing|Killed signal terminated|due to signal "
      "(1|2|3|9|15|24|25)\\b|(Terminated|Hangup|Interrupt) signal terminated|"
      "^(Killed|Terminated)$|unsupported (GNU|clang) version|: (command )?not found",
      RE2::Latin1);
  return tools_say(signs, log);
}

bool has_crashed(const Finished& compiler) {
  // A compiler driver such as nvcc exits normally when one of its stages crashes, so its output is searched too.
  static const RE2 signs("(?i)segmentation fault|core dumped|due to signal|internal (compiler )?error|LLVM ERROR",
                         RE2::Latin1);
  return compiler.timed_out || compiler.exit.signal != 0 || (compiler.exit.code > 128 && compiler.exit.code < 140) ||
         tools_say(signs, compiler.output);
}

bool disk_is_full(const fs::path& folder) { return fs::space(folder).available < (4 << 20); }

// With a second source, or a response file that may name one, the compiler lists only the last source's headers.
bool has_one_source(const std::vector<std::string>& words) {
  static const RE2 source(R"(@.*|.*\.(c|cc|cpp|cxx|cu|C|S|s))", RE2::Latin1);
  return std::ranges::count_if(parse_flags(words), [](const Flag& flag) {
           return flag.kind == Flag::Kind::file && RE2::FullMatch(flag.value, source);
         }) <= 1;
}

}  // namespace

Compilation::Compilation(fs::path working_folder, Seconds timeout, const std::vector<std::string>& missing_stages)
    : working_folder_(std::move(working_folder)), timeout_(timeout) {
  // nvcc passes paths through a shell and in comma-separated lists. These characters would make it fail as if the
  // source were wrong.
  const std::string& path = scratch_.path().native();
  if (const std::size_t at = path.find_first_of(",\"$`\\"); at != std::string::npos) {
    throw HostError(fmt::format("compilers cannot work in {}, whose name holds '{}'; set TMPDIR to another folder",
                                scratch_.path().parent_path().string(), path[at]));
  }
  for (const std::string& stage : missing_stages) {
    const std::string script = fmt::format("#!/bin/sh\necho '{}: not found in this toolkit'\nexit 127\n", stage);
    fs::permissions(write("missing/" + stage, script), fs::perms::owner_all);
    environment_["PATH"] = scratch("missing") + ":" + environment_variable("PATH").value_or("");
  }
}

void Compilation::set_variables(const std::map<std::string, std::string>& variables) {
  const std::string path =
      environment_.contains("PATH") ? *environment_.at("PATH") : environment_variable("PATH").value_or("");
  for (const auto& [name, value] : variables)
    environment_[name] = name == "PATH" ? fmt::format("{}:{}", value, path) : value;
}

std::string Compilation::write(const std::string& name, std::string_view text) {
  if (embeds_files(text)) output_.inputs.reset();
  write_file(scratch(name), text);
  return scratch(name);
}

bool Compilation::run(std::vector<std::string> words) {
  const std::string tool = fs::path(words.at(0)).filename();
  constexpr std::size_t largest_log = 64 << 20;
  std::string followed;
  TimeLimit silence(timeout_);
  const auto read = [&](std::string_view news, std::string_view) {
    if (followed.size() > largest_log) return;
    followed += news;
    listener_(news);
    silence = TimeLimit(timeout_);
  };
  fs::remove(scratch("output"));
  const Follower follower{scratch("output"), true, read, [&] { return silence.has_expired(); }};
  Finished finished =
      run_command({std::move(words), working_folder_, environment_},
                  {.timeout = timeout_, .limit = largest_log, .follower = listener_ ? &follower : nullptr});
  finished.output += followed;
  output_.log += replace_all(finished.output, scratch(""), "");
  if (finished.success()) return true;

  output_.failure = Cause::build;
  output_.compiler_crashed = has_crashed(finished);
  if (finished.timed_out) {
    output_.log +=
        fmt::format("{} {} {} s\n", tool, listener_ ? "showed no progress for" : "did not finish in", timeout_.count());
    output_.compiler_hung = true;
    output_.inputs.reset();  // not cached, since a busy machine may be the cause
    return false;
  }
  // nvcc passes on the exit status of the shell that ran a stage.
  const bool was_killed = std::ranges::any_of(
      std::array{SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM, SIGXCPU, SIGXFSZ},
      [&](int signal) { return finished.exit.signal == signal || finished.exit.code == 128 + signal; });
  // cicc catches SIGTERM, and then ends as it does after a fatal error, but with no error to show.
  const bool gave_up = contains(finished.output, "Compilation terminated.") && !contains(finished.output, "error");
  if (was_killed || gave_up || blames_the_machine(finished.output) || disk_is_full(scratch_.path())) {
    throw HostError(fmt::format("{} {} through a fault of this machine\n{}", tool, finished.exit.text(),
                                shorten(trim(finished.output), 1000)));
  }
  if (finished.exit.code != 1 || finished.output.empty())
    output_.log += fmt::format("{} {}\n", tool, finished.exit.text());
  return false;
}

bool Compilation::compile(std::vector<std::string> words, Lister lister) {
  const std::string rule_file = scratch("inputs.d");
  fs::remove(rule_file);
  std::vector<std::string> flags{"-MD", "-MT", "out", "-MF", rule_file};
  // nvcc passes -Xcompiler flags to a shell unquoted, so the path must need no quoting.
  if (lister == Lister::nvccs_preprocessor && shell_quote(rule_file) == rule_file)
    flags = {"-Xcompiler", join(flags, ",")};
  words.insert(words.end(), flags.begin(), flags.end());
  const bool is_listable = has_one_source(words);
  const bool compiled = run(std::move(words));
  const auto rule = try_read_file(rule_file);
  if (is_listable && rule && rule->ends_with('\n')) {
    note_inputs(prerequisites_of(*rule));
  } else {
    output_.inputs.reset();
  }
  return compiled;
}

bool Compilation::link(std::vector<std::string> words, const HostCompiler& host, bool compiles) {
  const std::string rule_file = scratch("linked.d");
  if (host.linker_lists_inputs && shell_quote(rule_file) == rule_file)
    words.insert(words.end(), {"-Xlinker", "--dependency-file=" + rule_file});
  const bool linked = compiles ? compile(std::move(words)) : run(std::move(words));
  // A link that failed may lack a file that appears later, under a name that nothing lists.
  const auto rule = linked ? try_read_file(rule_file) : std::nullopt;
  if (!rule) output_.inputs.reset();
  // The linker does not escape spaces, but it also gives each input a rule of its own, on a line of its own.
  for (const std::string& line : split(rule.value_or(""), '\n')) {
    if (line.ends_with(':')) note_inputs({line.substr(0, line.size() - 1)});
  }
  return linked;
}

void Compilation::note_inputs(const std::vector<std::string>& files) {
  if (!output_.inputs) return;
  for (const std::string& file : files) {
    if (!contains(file, scratch_.path().filename().native())) output_.inputs->push_back(tidied_path(file));
  }
}

BuildOutput Compilation::finish(const std::vector<std::string>& outputs) const {
  BuildOutput made = output_;
  if (made.inputs) {
    std::ranges::sort(*made.inputs);
    made.inputs->erase(std::ranges::unique(*made.inputs).begin(), made.inputs->end());
  }
  if (made.failure != Cause::none) return made;
  // With the disk full, ptxas exits 0 and leaves part of a file.
  if (disk_is_full(scratch_.path()))
    throw HostError("the disk of " + scratch_.path().parent_path().string() + " is full");
  for (const std::string& name : outputs) made.files[name] = read_file(scratch(name));
  return made;
}

std::string tidied_path(const std::string& path) {
  std::vector<std::string> parts = split(path, '/');
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  if (path.starts_with('/')) return "/" + join(parts, "/");
  return parts.empty() ? "." : join(parts, "/");
}

std::vector<std::string> include_folders_of(const std::vector<std::string>& flags,
                                            const std::vector<std::string>& own) {
  std::vector<std::string> folders =
      flag_values(flags, {Flag::Kind::include_folder, Flag::Kind::system_folder, Flag::Kind::quote_folder});
  folders.insert(folders.end(), own.begin(), own.end());
  std::ranges::transform(folders, folders.begin(), tidied_path);
  return folders;
}

std::vector<std::string> files_named_by(const std::vector<std::string>& flags, const fs::path& working_folder,
                                        const std::vector<std::string>& library_folders) {
  std::vector<std::string> folders = flag_values(flags, {Flag::Kind::library_folder});
  folders.insert(folders.end(), library_folders.begin(), library_folders.end());
  std::vector<std::string> files;
  for (const std::string& library : flag_values(flags, {Flag::Kind::library})) {
    for (const std::string& folder : folders) {
      if (library.starts_with(':')) files.push_back(folder + "/" + library.substr(1));
      for (const char* suffix : {".a", ".so"}) files.push_back(fmt::format("{}/lib{}{}", folder, library, suffix));
    }
  }
  for (const std::string& flag : flags) {
    std::error_code no_path;
    // A path may hold these characters too.
    for (const std::size_t sign : {std::string::npos, flag.find_first_of("=@"), flag.find_last_of("=@")}) {
      if (fs::is_regular_file(working_folder / flag.substr(sign + 1), no_path)) {
        files.push_back(flag.substr(sign + 1));
        break;
      }
    }
  }
  return files;
}

std::vector<std::string> prerequisites_of(std::string_view rule) {
  std::vector<std::string> files(1);
  for (std::size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
    const char next = at + 1 < rule.size() ? rule[at + 1] : '\n';
    if ((rule[at] == '\\' && (next == ' ' || next == '#')) || (rule[at] == '$' && next == '$')) {
      files.back() += rule[++at];
    } else if (rule[at] == ' ' || rule[at] == '\n' || (rule[at] == '\\' && next == '\n')) {
      files.emplace_back();
    } else {
      files.back() += rule[at];
    }
  }
  std::erase(files, "");
  return files;
}

std::string labelled(std::string_view label, std::string_view text) {
  return fmt::format("\n#line 1 {}\n{}\n", quote_for_cpp(label), text);
}

std::string point_at_yaml(const std::string& log, const std::string& label, const Position& at) {
  const RE2 place("(?s)(.*?)" + RE2::QuoteMeta(label) + R"((?:\((\d+)\)|:(\d+)(?::\d+)?))", RE2::Latin1);
  std::string mapped;
  re2::StringPiece rest(log);
  for (std::string before, nvcc_line, host_line; RE2::Consume(&rest, place, &before, &nvcc_line, &host_line);) {
    mapped += fmt::format("{}{}:{}", before, at.file, at.line + std::stoll(nvcc_line + host_line) - 1);
  }
  return mapped.append(rest.data(), rest.size());
}

}  // namespace warpcheck
