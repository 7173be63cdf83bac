#include "spec/instance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "model/test_id.hpp"
#include "spec/data.hpp"
#include "spec/file_glob.hpp"
#include "spec/flags.hpp"
#include "spec/keys.hpp"
#include "spec/launch.hpp"
#include "spec/program.hpp"
#include "spec/test_names.hpp"
#include "spec/values.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr std::int64_t largest_int = std::numeric_limits<int>::max();
constexpr int deterministic_repeats = 20;

std::vector<std::string> read_source_files(const Yaml& node, const fs::path& folder) {
  std::vector<std::string> files;
  for (const Yaml* name : as_words(node)) {
    if (is_glob(name->text)) {
      for (std::string& file : located(*name, [&] { return files_matching(name->text, folder); })) {
        if (std::ranges::count(files, file) == 0) files.push_back(std::move(file));
      }
      continue;
    }
    const fs::path file = as_existing_file(*name, folder);
    std::string written = name->text.starts_with("~/") ? file.native() : name->text;
    if (std::ranges::count(files, written) > 0) refuse(*name, "this file is listed twice");
    files.push_back(std::move(written));
  }
  return files;
}

// Refuses headers in the case's own `files`, each of which is compiled. Only a reference may list headers.
void require_translation_units(const Yaml& files) {
  static const std::vector<std::string> extensions{".cu", ".cpp", ".cc", ".cxx", ".c", ".ptx"};
  for (const Yaml* name : as_words(files)) {
    if (std::ranges::count(extensions, fs::path(name->text).extension().native()) > 0) continue;
    refuse(*name, fmt::format("each of 'files' is compiled, so it ends in one of {}; #include a header from 'source'",
                              join(extensions, " ")));
  }
}

Sources read_sources(const Yaml& map, const fs::path& file, Mistakes& mistakes) {
  Sources sources;
  mistakes.attempt(map, "source", [&](const Yaml& node) { sources.source = as_code(node, file); });
  mistakes.attempt(map, "files",
                   [&](const Yaml& node) { sources.files = read_source_files(node, file.parent_path()); });
  mistakes.attempt(map, "flags", [&](const Yaml& node) { sources.flags = read_flags(node); });
  return sources;
}

void read_reference(const Yaml& node, Case& instance, Mistakes& mistakes) {
  if (node.is_scalar()) {
    instance.reference.source = as_code(node, instance.file);
    return;
  }
  check_keys(node, keys::reference);
  Sources& reference = instance.reference = read_sources(node, instance.file, mistakes);
  if (node.find("run") == nullptr || reference.source || !reference.files.empty()) return;
  instance.reference_is_own_source = true;
  reference.source = instance.sources.source;
  std::ranges::copy_if(instance.sources.files, std::back_inserter(reference.files),
                       [](const std::string& file) { return !file.ends_with(".ptx"); });
}

Limits read_limits(const Yaml& node) {
  check_keys(node, keys::limits);
  Limits limits;
  if (const Yaml* registers = node.find("registers")) limits.registers = as_integer(*registers, 1, largest_int);
  if (const Yaml* spilled = node.find("spill_bytes")) limits.spill_bytes = as_integer(*spilled, 0, largest_int);
  return limits;
}

void add_known(const WrittenKnownFailure& known, const Binding& binding, Case& instance) {
  auto tests = known.cases.empty() ? std::vector<std::string>() : tests_chosen_by(known.cases, instance.name);
  if (!tests) return;
  tests->insert(tests->end(), known.tests.begin(), known.tests.end());
  for (const Cause cause : known.causes)
    instance.known.push_back({known.when.settled(binding), cause, known.why, *tests});
}

void add_known_of_config(const CaseDefaults& defaults, const Binding& binding, Case& instance) {
  for (const WrittenKnownFailure& known : defaults.known) add_known(known, binding, instance);
  const Acceptances& accepted = *defaults.accepted;
  for (auto entry = accepted.lower_bound({instance.name});
       entry != accepted.end() && entry->case_name.starts_with(instance.name); ++entry) {
    const auto own = TestId::within(instance.name, entry->case_name);
    if (own && entry->kind == Acceptance::Kind::failure)
      instance.known.push_back(
          {entry->condition(), entry->cause, entry->why, {}, std::string(own->test), entry->message});
  }
}

void read_settings(const Yaml& document, const Binding& binding, Case& instance, Mistakes& mistakes) {
  const auto read = [&](std::string_view key, auto& field, auto reader) {
    mistakes.attempt(document, key, [&](const Yaml& node) { field = reader(node); });
  };
  read("description", instance.description, [](const Yaml& node) { return trim(as_text(node)); });
  read("tags", instance.tags, [](const Yaml& node) {
    if (node.is_scalar() && contains(node.text, ",")) refuse(node, "write several tags as a list, in [ ]");
    return as_texts(node);
  });
  read("archs", instance.archs, read_targets);
  read("expect_error", instance.expect_error, read_cuda_error);
  read("expect_build_error", instance.expect_build_error, as_pattern);
  read("limits", instance.limits, read_limits);
  read("incompatible", instance.incompatible, read_incompatible);
  read("timeout", instance.timeout, as_seconds);
  read("deterministic", instance.repeat, [&](const Yaml& node) {
    const Yaml* repeat = document.find("repeat");
    if (as_boolean(node) && repeat != nullptr && as_integer(*repeat, 1, largest_int) == 1)
      refuse(*repeat, "'deterministic' compares executions, so it needs at least 2");
    if (as_boolean(node)) one_of(document, {"deterministic", "expect_error"});
    return as_boolean(node) ? deterministic_repeats : 1;
  });
  read("repeat", instance.repeat, [](const Yaml& node) { return static_cast<int>(as_integer(node, 1, largest_int)); });
  read("timed", instance.timed, as_boolean);
  read("requires", instance.requirement,
       [&](const Yaml& node) { return read_condition(node, keys::requirement).settled(binding); });
  mistakes.attempt(document, "known", [&](const Yaml& node) {
    for (const Yaml& entry : as_list(node)) add_known(read_known_failure(entry, keys::known), binding, instance);
  });
}

// Returns the names of the buffers that a launch is given, or can reach through a list of pointers.
std::set<std::string> buffers_passed_in(const Case& instance) {
  std::set<std::string> names;
  for (const Launch& launch : instance.launches) {
    for (const Argument* argument : flat_arguments(launch)) {
      if (argument->kind == Argument::Kind::buffer || argument->kind == Argument::Kind::tensor_map)
        names.insert(argument->text);
    }
  }
  for (const Datum& table : instance.data) {
    for (const DatumPlace& place : table.pointers) names.insert(instance.data[place.datum].name);
  }
  return names;
}

// Refuses a kernel case that checks nothing, or that checks a buffer which no launch receives.
void require_a_check(const Yaml& document, const Case& instance) {
  bool checks = instance.expect_error.has_value();
  const std::set<std::string> passed = buffers_passed_in(instance);
  for (const Datum& datum : instance.data) {
    if (datum.expect.kind == Expectation::Kind::unchanged || datum.expect.kind == Expectation::Kind::ignored) continue;
    checks = true;
    if (datum.space == Datum::Space::buffer && !passed.contains(datum.buffer_name())) {
      refuse(*document.find("buffers")->find(datum.buffer_name()),
             fmt::format("'{}' is checked, but no launch has it among its 'args'", datum.name));
    }
  }
  if (!checks) {
    refuse(*document.find("launch"), "this case checks nothing; add an output buffer, 'expect' or 'expect_error'");
  }
}

// Refuses keys that a case without `launch` would ignore, since they would look as if they checked something.
void refuse_idle_keys(const Yaml& document, const Case& instance) {
  const bool runs = document.find("program") != nullptr;
  for (const YamlEntry& entry : document.entries) {
    if (std::ranges::count(keys::kernel_case_only, entry.key) > 0 || (entry.key == "expect_error" && !runs)) {
      throw Mistake{entry.place, fmt::format("'{}' does nothing in a case without 'launch'", entry.key)};
    }
  }
  if (!runs) return;
  if (const Yaml* timed = document.find("timed"); timed != nullptr && as_boolean(*timed))
    refuse(*timed, "'timed' is for kernel cases; a program's times come from 'reports: benchmark'");
  if (const Yaml* error = document.find("expect_error"); error != nullptr && instance.has_tests())
    refuse(*error, "'expect_error' cannot say which test it means; use 'allow_cuda_errors' and check it in the test");
}

// Refuses the keys that speak of a compilation, in a case that has none of warpcheck's.
void refuse_keys_of_sources(const Yaml& document, const Case& instance) {
  for (const YamlEntry& entry : document.entries) {
    if (entry.key == "source" || entry.key == "files" || entry.key == "limits")
      throw Mistake{entry.place, fmt::format("'{}' does nothing beside 'command' or 'cmake'", entry.key)};
    if (!instance.needs_build() && (entry.key == "flags" || entry.key == "archs" || entry.key == "incompatible"))
      throw Mistake{entry.place, fmt::format("'{}' does nothing for a command without 'build'", entry.key)};
  }
}

// A project's whole suite takes longer than a kernel. This is also CTest's limit for a test.
constexpr double external_timeout = 1500;

}  // namespace

Case read_instance(const Yaml& document, const fs::path& file, std::string name, const Binding& binding,
                   const CaseDefaults& defaults, Mistakes& mistakes) {
  Case instance{.name = std::move(name), .file = file, .incompatible = defaults.incompatible};
  read_settings(document, binding, instance, mistakes);
  mistakes.attempt([&] { add_known_of_config(defaults, binding, instance); });
  instance.sources = read_sources(document, file, mistakes);
  mistakes.attempt(document, "files", require_translation_units);

  instance.data = read_data(document, file, mistakes);
  mistakes.attempt(document, "reference", [&](const Yaml& node) { read_reference(node, instance, mistakes); });
  mistakes.attempt(document, "program", [&](const Yaml& node) {
    instance.program = read_program(node, instance.folder(), fs::current_path() / defaults.folder);
  });
  if (!instance.is_external())
    instance.sources.flags.insert(instance.sources.flags.begin(), defaults.flags.begin(), defaults.flags.end());
  if (document.find("timeout") == nullptr)
    instance.timeout = defaults.timeout.value_or(instance.is_external() ? external_timeout : instance.timeout);
  mistakes.attempt(document, "launch",
                   [&](const Yaml& node) { instance.launches = read_launches(node, instance.data); });

  // The checks below would give misleading messages after another mistake, such as a misspelt key.
  if (mistakes.count() > 0) return instance;
  mistakes.attempt([&] {
    if (instance.is_external()) {
      refuse_keys_of_sources(document, instance);
    } else if (!instance.sources.source && instance.sources.files.empty()) {
      refuse(document, "a case needs 'source' or 'files', or a 'program' with 'cmake' or 'command'");
    }
    one_of(document, {"launch", "program", "expect_build_error"});
    one_of(document, {"limits", "expect_build_error"});
    for (const Yaml& entry :
         document.find("known") != nullptr ? as_list(*document.find("known")) : std::span<const Yaml>()) {
      if (entry.find("test") != nullptr && !instance.has_tests())
        refuse(*entry.find("test"), "'test' names tests within a program that has 'reports', and this case has none");
    }
    instance.is_kernel_case() ? require_a_check(document, instance) : refuse_idle_keys(document, instance);
  });
  return instance;
}

Case case_of_known_failures(const std::string& name, const CaseDefaults& defaults) {
  Case instance{.name = name};
  add_known_of_config(defaults, {}, instance);
  return instance;
}

}  // namespace warpcheck
