#include "spec/program.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "model/cuda_error.hpp"
#include "spec/fields.hpp"
#include "spec/keys.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

int as_exit_code(const Yaml& node) { return static_cast<int>(as_integer(node, 0, 255)); }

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

}  // namespace

int read_cuda_error(const Yaml& node) {
  if (const auto code = cuda_error_named(as_filled_text(node))) return *code;
  const std::string in_full = "CUDA_ERROR_" + node.text;
  refuse(node, fmt::format("unknown CUDA error '{}'{}", shorten(node.text, 60),
                           did_you_mean(cuda_error_named(in_full) ? in_full : node.text, cuda_error_names())));
}

Program read_program(const Yaml& node, const fs::path& case_folder) {
  check_keys(node, keys::program);
  Program program;
  if (const Yaml* args = node.find("args")) {
    for (const Yaml& item : as_list(*args)) program.args.push_back(as_text(item));
  }
  if (const Yaml* env = node.find("env")) {
    for (const YamlEntry& entry : as_map(*env)) {
      if (!is_identifier(entry.key)) throw Mistake{entry.place, "write a variable as NAME: value"};
      if (entry.key == "CUDA_VISIBLE_DEVICES" || entry.key == "CUDA_LOG_FILE")
        throw Mistake{entry.place, fmt::format("warpcheck sets {} itself", entry.key)};
      program.env[entry.key] = as_text(entry.value);
    }
  }
  if (const Yaml* data = node.find("data")) {
    for (const Yaml* name : as_words(*data)) {
      std::error_code error;
      if (!fs::is_directory(case_folder / name->text, error)) as_existing_file(*name, case_folder);
      program.data.push_back(name->text);
    }
  }
  if (const Yaml* code = node.find("exit_code")) program.exit_code = as_exit_code(*code);
  if (const Yaml* code = node.find("skip_exit_code")) {
    program.skip_exit_code = as_exit_code(*code);
    if (program.skip_exit_code == program.exit_code) refuse(*code, "'skip_exit_code' must differ from 'exit_code'");
  }
  if (const Yaml* text = node.find("stdout")) program.stdout_text = as_text(*text);
  if (const Yaml* pattern = node.find("stdout_matches")) program.stdout_matches = as_pattern(*pattern);
  if (const Yaml* allowed = node.find("allow_cuda_errors")) {
    if (allowed->is_scalar() && allowed->text.size() <= std::string_view("false").size()) {
      program.allows_any_cuda_error = as_boolean(*allowed);
    } else {
      for (const Yaml& error : as_list(*allowed)) program.allowed_cuda_errors.push_back(read_cuda_error(error));
    }
  }
  if (const Yaml* reports = node.find("reports")) {
    program.reports =
        as_choice(*reports, {"gtest", "benchmark"}) == 0 ? Program::Reports::gtest : Program::Reports::benchmark;
  }
  return program;
}

}  // namespace warpcheck
