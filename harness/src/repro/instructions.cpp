#include "repro/instructions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/poison.hpp"
#include "model/cuda_error.hpp"
#include "suites/driver_log.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::string code_block(std::string_view text) { return indent(trim(text), "    ") + "\n"; }

std::string versions_table(const Suspect& suspect) {
  const Result& result = suspect.result;
  const Toolkit& toolkit = *suspect.lane.toolkit;
  std::string table = "| | |\n|---|---|\n";
  const auto add = [&](std::string_view what, const std::string& value) {
    if (!value.empty()) table += fmt::format("| {} | {} |\n", what, value);
  };
  const bool is_same_toolkit = result.toolkit_version.empty() || result.toolkit_version == toolkit.version;
  add("nvcc", is_same_toolkit ? toolkit.version : result.toolkit_version);
  if (is_same_toolkit) add("Host compiler", toolkit.host_compiler.version);
  add("Target", suspect.lane.target.text());
  if (!result.cc.empty()) add("GPU", fmt::format("{}, compute capability {}", result.device_name, result.cc));
  add("Driver", result.driver);
  if (!result.kernel_driver.empty() && result.kernel_driver != result.driver)
    add("Kernel module",
        result.kernel_driver + ", with the driver's forward-compatibility libraries first on `LD_LIBRARY_PATH`");
  return table;
}

std::string failure_section(const Result& result) {
  if (!is_any_failure(result.status)) return "No failure of this case is on record.\n";
  return fmt::format("The failure (`{}`){}:\n\n{}", name_of(result.cause),
                     result.status == Status::flaky ? ", which does not show on every run"
                     : result.device == cpu_device  ? ", from the kernel's source run on a CPU"
                                                    : "",
                     code_block(result.detail));
}

std::string tryout_section(const Suspect& suspect, const Reproducer& reproducer) {
  const auto& [kind, output] = reproducer.tryout;
  const auto& device = suspect.lane.device;
  const bool ran = !reproducer.steps.command.empty() && kind != Tryout::Kind::broken && device;
  const std::string words = kind == Tryout::Kind::built    ? "compiles. It has not been run"
                            : kind == Tryout::Kind::broken ? "does not compile"
                            : kind == Tryout::Kind::wrong  ? "exits with 1"
                                                           : "exits with 0";
  return fmt::format("With nvcc {}{}, `run.sh` {}{}", suspect.lane.toolkit->version,
                     ran ? fmt::format(" and driver {} on {}", device->driver, device->name) : "", words,
                     trim(output).empty() ? ".\n" : ":\n\n" + code_block(shorten(output, 3000)));
}

}  // namespace

std::string repro_commands(const ReproSteps& steps) {
  std::string lines;
  for (const auto& words : steps.builds) lines += fmt::format("nvcc {}\n", shell_command(words));
  return steps.command.empty() ? lines : lines + steps.command + '\n';
}

std::string repro_script(const ReproSteps& steps, const std::string& driver_folder, Seconds build_timeout) {
  std::string script = R"sh(#!/bin/sh
# Exits with 1 if the result is wrong. Arguments go to nvcc: ./run.sh -Xptxas -O0
cd "$(dirname "$0")" || exit 2
)sh";
  if (!driver_folder.empty()) {
    script += fmt::format(
        "# Set DRIVER to the folder of another driver's libraries, or to / for the system's.\n"
        "folder={}\nexport LD_LIBRARY_PATH=\"${{DRIVER:-$folder}}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}\"\n"
        "[ -d \"${{DRIVER:-$folder}}\" ] || {{ echo \"set DRIVER to the folder of the driver's libraries\"; exit 2; "
        "}}\n",
        shell_quote(driver_folder));
  }
  for (const auto& words : steps.builds) {
    script +=
        fmt::format("timeout {} \"${{NVCC:-nvcc}}\" {}{} || exit {}\n", build_timeout.count(), shell_command(words),
                    &words == steps.builds.data() ? " \"$@\"" : "", steps.command.empty() ? 1 : 2);
  }
  return steps.judging.empty() ? script : script + steps.judging;
}

std::string kernel_judging(const Case& instance) {
  const bool is_deterministic =
      std::ranges::any_of(instance.data, [](const Datum& datum) { return datum.expect.is_deterministic; });
  constexpr std::string_view any_difference = R"sh(  echo "wrong: two executions differ"
  exit 1
)sh";
  constexpr std::string_view steady_difference = R"sh(  for _ in $(seq 8); do
    [ "$(./repro 0)" = "$first" ] && [ "$(./repro "$execution")" = "$output" ] || continue 2
  done
  echo "wrong: the result depends on memory that the kernel must not read"
  exit 1
)sh";
  // The limit leaves time for the driver to start, and for the comparison.
  return fmt::format(
      R"sh(first=
for execution in $(seq 0 {}); do
  output=$(timeout {} ./repro "$execution")
  code=$?
  [ "$output" = "$first" ] || printf '%s\n' "$output"
  [ $code -ne 124 ] || code=1
  [ $code -eq 0 ] || exit $code
  [ "$output" != "${{first:=$output}}" ] || continue
{}done
)sh",
      std::max<std::size_t>(poisons_for_any_type, instance.repeat) - 1, instance.timeout + 30,
      is_deterministic ? any_difference : steady_difference);
}

std::string program_judging(const Case& instance, std::string_view test, const std::string& command) {
  const Program& program = *instance.program;
  std::string lines = fmt::format(R"(wrong() {{ echo "wrong: $1"; exit 1; }}
# A recent driver logs each call that fails.
rm -f driver.log
export CUDA_LOG_FILE=driver.log
output=$(timeout {} {} 2>errors.log)
code=$?
printf '%s\n' "$output"
cat errors.log >&2
)",
                                  instance.timeout, command);
  const auto require = [&](const std::string& test, const std::string& complaint) {
    lines += fmt::format("{} || wrong {}\n", test, shell_quote(complaint));
  };
  if (program.skip_exit_code) lines += fmt::format("[ $code -ne {} ] || exit 2\n", *program.skip_exit_code);
  if (instance.expect_error) {
    require(fmt::format("grep -s 'Returning {} ' driver.log", *instance.expect_error),
            "no call gave " + cuda_error_name(*instance.expect_error));
  } else if (!program.allows(0, test)) {
    std::string allowed = harmless_call_pattern();
    for (const AllowedErrors& entry : program.allowed_cuda_errors) {
      for (const int error : entry.errors) {
        if (program.allows(error, test)) allowed += fmt::format("|Returning {} ", error);
      }
    }
    require("! grep -s 'Returning [0-9]' driver.log | grep -Ev " + shell_quote(allowed), "a CUDA call failed");
  }
  lines += fmt::format("[ $code -eq {0} ] || wrong \"the exit code is $code, not {0}\"\n", program.exit_code);
  if (const auto& text = program.stdout_text) {
    const std::string expected = text->substr(0, text->find_last_not_of(" \t\r\n") + 1);
    lines += fmt::format("expected={}\n", shell_quote(expected));
    lines += R"sh([ "$(printf %s "$output" | sed -z 's/[[:space:]]*$//')" = "$expected" ] ||)sh"
             R"sh( wrong "the output should be: $expected")sh"
             "\n";
  }
  if (const auto& pattern = program.stdout_matches) {
    require(
        fmt::format(R"(printf '%s\n' "$output" | grep -Pzq -e {})", shell_quote(replace_all(*pattern, "\n", "\\n"))),
        "the output should match: " + *pattern);
  }
  for (const std::string& pattern : program.never_prints) {
    require(fmt::format(R"(! printf '%s\n' "$output" | cat - errors.log | grep -Pzq -e {})",
                        shell_quote("(?m)" + replace_all(pattern, "\n", "\\n"))),
            "the output should not match: " + pattern);
  }
  return lines + "echo right\n";
}

std::string repro_readme(const Suspect& suspect, const Reproducer& reproducer) {
  const Case& instance = suspect.lane.instance;
  const std::string_view description = trim(instance.description);
  return fmt::format(
      "# {}\n\n{}## Steps\n\n{}\n"
      "`./run.sh` does the same, and exits with 1 if {}. It passes its arguments to nvcc, so\n"
      "`./run.sh -Xptxas -O0` tries without the optimiser of ptxas. `$NVCC` names another nvcc.\n\n"
      "## Versions\n\n{}\n## Expected against actual\n\n{}\n{}",
      suspect.result.case_name, description.empty() ? "" : std::string(description) + "\n\n",
      code_block(repro_commands(reproducer.steps)),
      reproducer.steps.command.empty() ? "nvcc fails" : "the result is wrong", versions_table(suspect),
      failure_section(suspect.result), tryout_section(suspect, reproducer));
}

}  // namespace warpcheck
