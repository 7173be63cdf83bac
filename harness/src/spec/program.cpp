#include "spec/program.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>

#include "model/cuda_error.hpp"
#include "spec/cmake_presets.hpp"
#include "spec/fields.hpp"
#include "spec/keys.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

int as_exit_code(const Yaml& node) { return static_cast<int>(as_integer(node, 0, 255)); }

unsigned as_count_or(const char* word, const Yaml& node) {
  const auto count = count_or(word, as_text(node));
  if (!count) refuse(node, fmt::format("write {} or a number from 1 to {}", word, largest_count));
  return *count;
}

WrittenCommand read_command(const Yaml& node) {
  if (node.is_list()) {
    WrittenCommand command;
    for (const Yaml& word : as_filled_list(node)) command.words.push_back(as_text(word));
    return command;
  }
  WrittenCommand command{.text = as_filled_text(node)};
  // Setting one of these would put the tests on another GPU or driver than the result names.
  if (command.mentions("CUDA_VISIBLE_DEVICES") && contains(command.text, "CUDA_VISIBLE_DEVICES="))
    refuse(node, "warpcheck sets CUDA_VISIBLE_DEVICES itself");
  if (contains(command.text, "LD_LIBRARY_PATH=") && !contains(command.text, "$LD_LIBRARY_PATH") &&
      !contains(command.text, "${LD_LIBRARY_PATH"))
    refuse(node, "set LD_LIBRARY_PATH under 'env', where it does not hide the driver that is under test");
  if (command.mentions("pytest") && contains(command.text, "PYTHONPATH=") && !contains(command.text, "$PYTHONPATH") &&
      !contains(command.text, "${PYTHONPATH"))
    refuse(node, "set PYTHONPATH under 'env', where it does not hide warpcheck's plugin for pytest");
  return command;
}

void require_lists(const Yaml& node, const fs::path& folder) {
  if (std::error_code absent; !fs::exists(folder / "CMakeLists.txt", absent))
    refuse(node, fmt::format("there is no {}", shown_path(folder / "CMakeLists.txt")));
}

CmakeProject read_cmake(const Yaml& node, const fs::path& case_folder) {
  if (node.is_map()) check_keys(node, keys::cmake);
  const Yaml& source = node.is_map() ? required(node, "source") : node;
  const fs::path folder = as_path(source, case_folder);
  require_lists(source, folder);

  CmakeProject project{source.text.starts_with("~/") ? folder.native() : source.text};
  if (const Yaml* part = node.find("folder")) {
    project.folder = (fs::path(as_filled_text(*part)) / "").lexically_normal().parent_path();
    if (project.folder.starts_with("..") || project.folder.starts_with('/'))
      refuse(*part, "write a folder below 'source', such as tests/unit");
    require_lists(*part, folder / project.folder);
  }
  if (const Yaml* preset = node.find("preset")) project.preset = read_cmake_preset(*preset, fs::canonical(folder));
  if (const Yaml* executables = node.find("executables")) project.runs_executables = as_boolean(*executables);
  if (const Yaml* options = node.find("options")) {
    static const RE2 of_a_key("-[BS].*|--preset.*");
    for (const Yaml* option : as_words(*options)) {
      if (RE2::FullMatch(option->text, of_a_key))
        refuse(*option, "warpcheck chooses the build folder; give the others as 'source' and 'preset'");
    }
    project.options = as_texts(*options);
  }
  if (const Yaml* targets = node.find("targets")) project.targets = as_texts(*targets);
  for (const auto& [key, flag] :
       {std::pair{"tests", "-R"}, {"exclude_tests", "-E"}, {"labels", "-L"}, {"exclude_labels", "-LE"}}) {
    if (const Yaml* patterns = node.find(key))
      project.test_filter.insert(project.test_filter.end(), {flag, join(as_texts(*patterns), "|")});
  }
  return project;
}

std::vector<std::string> read_data(const Yaml& node, const fs::path& case_folder) {
  std::map<fs::path, fs::path> origins;
  for (const Yaml* name : as_words(node)) {
    const fs::path origin = case_folder / name->text;
    if (std::error_code absent; !fs::is_directory(origin, absent)) as_existing_file(*name, case_folder);
    const auto& [place, first] = *origins.emplace(place_of_program_data(case_folder, name->text), origin).first;
    if (!fs::equivalent(first, origin))
      refuse(*name, fmt::format("this and {} would both be copied to {}", shown_path(first), place.string()));
  }
  return as_texts(node);
}

void read_commands(const Yaml& node, const fs::path& case_folder, Program& program) {
  if (const Yaml* cmake = node.find("cmake")) {
    program.cmake = read_cmake(*cmake, case_folder);
    for (const std::string& key : keys::program_without_cmake) {
      if (key != "skip_exit_code" || !program.cmake->runs_executables) one_of(node, {"cmake", key});
    }
  }
  one_of(node, {"command", "args"});
  if (const Yaml* command = node.find("command")) program.command = read_command(*command);
  if (const Yaml* build = node.find("build")) {
    if (!program.command) refuse(*build, "'build' needs a 'command' that runs what it has built");
    program.build = read_command(*build);
  } else if (program.command && program.command->mentions("WARPCHECK_BUILD_DIR")) {
    refuse(*node.find("command"), "there is no $WARPCHECK_BUILD_DIR without 'build'");
  }
}

void read_allowed_errors(const Yaml& node, Program& program) {
  if (node.is_scalar() && node.text.size() <= std::string_view("false").size()) {
    program.counts_every_call = !as_boolean(node);
    program.allowed_cuda_errors.resize(as_boolean(node) ? 1 : 0);
    return;
  }
  for (const Yaml& entry : as_list(node)) {
    AllowedErrors& allowed = program.allowed_cuda_errors.emplace_back();
    if (!entry.is_map()) {
      allowed.errors = {read_cuda_error(entry)};
      continue;
    }
    check_keys(entry, keys::allowed_errors);
    if (!program.cmake && program.reports == Program::Reports::none)
      refuse(entry, "only a program with `reports` or `cmake` has tests");
    for (const Yaml& test : as_filled_list(required(entry, "test"))) allowed.tests.push_back(as_filled_text(test));
    if (const Yaml* errors = entry.find("errors")) {
      for (const Yaml& error : as_filled_list(*errors)) allowed.errors.push_back(read_cuda_error(error));
    }
  }
}

}  // namespace

const std::string& as_pattern(const Yaml& node) {
  const RE2 pattern(as_filled_text(node), RE2::Quiet);
  if (!pattern.ok())
    refuse(node, fmt::format("not a regular expression in RE2's syntax: {}", shorten(pattern.error(), 120)));
  // A pattern that is found in the empty text and in two unrelated ones compares nothing.
  if (std::ranges::all_of(std::array{"", "wrong\nanswer 1\n", "?"},
                          [&](const char* text) { return RE2::PartialMatch(text, pattern); }))
    refuse(node, "this pattern matches any output; anchor it with ^ and $, or drop its empty alternative");
  return node.text;
}

int read_cuda_error(const Yaml& node) {
  if (const auto code = cuda_error_named(as_filled_text(node))) return *code;
  const std::string in_full = "CUDA_ERROR_" + node.text;
  refuse(node, fmt::format("unknown CUDA error '{}'{}", shorten(node.text, 60),
                           did_you_mean(cuda_error_named(in_full) ? in_full : node.text, cuda_error_names())));
}

Program read_program(const Yaml& node, const fs::path& case_folder, const fs::path& project_folder) {
  check_keys(node, keys::program);
  Program program;
  read_commands(node, case_folder, program);
  if (program.command && node.find("data") == nullptr) program.folder = project_folder;
  if (const Yaml* args = node.find("args")) {
    for (const Yaml& item : as_list(*args)) program.args.push_back(as_text(item));
  }
  if (const Yaml* env = node.find("env")) {
    for (const YamlEntry& entry : as_map(*env)) {
      if (!is_identifier(entry.key)) throw Mistake{entry.place, "write a variable as NAME: value"};
      static const RE2 of_the_toolkit("CUDACXX|CUDAHOSTCXX|CUDA_HOME|CUDA_PATH|CUDAARCHS|TORCH_CUDA_ARCH_LIST");
      if (entry.key == "CUDA_VISIBLE_DEVICES" || entry.key == "CUDA_LOG_FILE" ||
          ((program.cmake || program.build) && RE2::FullMatch(entry.key, of_the_toolkit)))
        throw Mistake{entry.place, fmt::format("warpcheck sets {} itself", entry.key)};
      program.env[entry.key] = as_text(entry.value);
    }
  }
  if (const Yaml* data = node.find("data")) program.data = read_data(*data, case_folder);
  if (const Yaml* code = node.find("exit_code")) program.exit_code = as_exit_code(*code);
  if (const Yaml* code = node.find("skip_exit_code")) {
    program.skip_exit_code = as_exit_code(*code);
    if (program.skip_exit_code == program.exit_code) refuse(*code, "'skip_exit_code' must differ from 'exit_code'");
  }
  if (const Yaml* text = node.find("stdout")) program.stdout_text = as_text(*text);
  if (const Yaml* pattern = node.find("stdout_matches")) program.stdout_matches = as_pattern(*pattern);
  if (const Yaml* patterns = node.find("never_prints")) {
    for (const Yaml& pattern : as_filled_list(*patterns)) program.never_prints.push_back(as_pattern(pattern));
  }
  if (const Yaml* reports = node.find("reports")) {
    using enum Program::Reports;
    program.reports = std::array{gtest, benchmark, junit}.at(as_choice(*reports, {"gtest", "benchmark", "junit"}));
  }
  if (const Yaml* gpus = node.find("gpus")) program.gpus = as_count_or("all", *gpus);
  if (const Yaml* parallel = node.find("parallel")) {
    program.parallel = as_count_or("auto", *parallel);
    if (!program.cmake && !(program.command && program.reports == Program::Reports::junit))
      refuse(*parallel,
             "only ctest and pytest run tests side by side; use 'cmake', or a 'command' with `reports: junit`");
  }
  if (const Yaml* jit = node.find("jit")) {
    program.jit = as_boolean(*jit);
    if (!program.cmake && !program.command) refuse(*jit, "'jit' is for tests in Python, which need a 'command'");
  }
  program.counts_every_call = !program.cmake && !program.command;
  if (const Yaml* allowed = node.find("allow_cuda_errors")) read_allowed_errors(*allowed, program);
  return program;
}

}  // namespace warpcheck
