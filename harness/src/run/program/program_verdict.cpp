#include "run/program/program_verdict.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <csignal>

#include "model/compatibility.hpp"
#include "model/cuda_error.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

std::string_view without_trailing_space(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

std::string first_difference(std::string_view expected, std::string_view got) {
  const std::vector<std::string> wanted = split(expected, '\n');
  const std::vector<std::string> printed = split(got, '\n');
  const auto [want, have] = std::ranges::mismatch(wanted, printed);
  const auto shown = [](auto line, auto end) {
    return line == end ? std::string("nothing") : quote_for_cpp(shorten(*line, 300));
  };
  return fmt::format("line {} of the output: expected {}, got {}", want - wanted.begin() + 1, shown(want, wanted.end()),
                     shown(have, printed.end()));
}

std::string explain_failed_calls(const Job& job, const std::vector<FailedCall>& failed) {
  const FailedCall& call = failed[0];
  std::size_t calls = 0;
  for (const FailedCall& kind : failed) calls += kind.count;
  const std::string explained =
      cuda_error_meaning(call.error).empty()
          ? call.error_name
          : explain_cuda_error(call.error, job.lane.result.toolkit_version, job.built->archs, *job.lane.device);
  const auto& expected = job.instance->expect_error;
  return fmt::format("{}{}\nfrom {}{}{}", explained, expected ? "; expected " + cuda_error_name(*expected) : "",
                     call.function.empty() ? "the driver" : call.function,
                     calls > 1 ? fmt::format(", the first of {} that failed", counted(calls, "call")) : "",
                     call.reason.empty() ? "" : ": " + call.reason);
}

Verdict judge_calls(const Job& job, const std::vector<FailedCall>& calls) {
  const Case& instance = *job.instance;
  const Program& program = *instance.program;
  const DeviceInfo& gpu = *job.lane.device;
  // The runtime refuses a driver that is too old without calling it, so the log stays empty.
  const std::string shortfall =
      job.toolkit == nullptr ? "" : driver_shortfall(job.toolkit->version, Arch::Form::machine_code, "", gpu);
  if (!shortfall.empty() && !program.allows_any_cuda_error)
    return Verdict::failed(Cause::cuda_error, "cudaErrorInsufficientDriver: " + shortfall);

  const bool expected_came = std::ranges::count(calls, instance.expect_error.value_or(0), &FailedCall::error) > 0;
  const bool any_is_allowed = program.allows_any_cuda_error && (!instance.expect_error || expected_came);
  std::vector<FailedCall> others = calls;
  std::erase_if(others, [&](const FailedCall& call) {
    return any_is_allowed || call.error == instance.expect_error ||
           std::ranges::count(program.allowed_cuda_errors, call.error) > 0;
  });
  // Another program may have filled the GPU.
  if (!others.empty() && others[0].error == cuda_error::out_of_memory &&
      std::ranges::none_of(others, is_kernel_fault, &FailedCall::error))
    return {Status::error, Cause::host, explain_failed_calls(job, others), {.cuda_error = others[0].error}};
  if (!others.empty())
    return Verdict::failed(Cause::cuda_error, explain_failed_calls(job, others), {.cuda_error = others[0].error});
  if (!instance.expect_error || expected_came) return Verdict::pass();
  if (!logs_failed_calls(gpu)) {
    return Verdict::skipped(Cause::driver_too_old,
                            fmt::format("`expect_error` on a program needs driver {} or later, this is {}",
                                        first_logging_driver, gpu.driver));
  }
  return Verdict::failed(Cause::no_error, fmt::format("expected {}, but the driver logged no failed call",
                                                      cuda_error_name(*instance.expect_error)));
}

bool could_not_start(const Finished& process) {
  static const RE2 complaint(
      R"(^(\S+: error while loading shared libraries|\S+: .*version `.*' not found|sh: .*: (command )?not found$))");
  return process.exit.code != 0 && RE2::PartialMatch(first_line(process.errors), complaint) &&
         (process.exit.code == 127 || !process.errors.starts_with("sh:"));
}

}  // namespace

Verdict judge_process(const Job& job, const ProgramRun& run) {
  const Finished& process = run.process;
  if (was_refused_a_context(*job.instance, run))
    return Verdict::unknown(Cause::host, explain_failed_calls(job, run.failed_calls));
  Verdict verdict = judge_calls(job, run.failed_calls);
  const std::string call = verdict.cause == Cause::cuda_error ? "\nafter " + verdict.detail : "";
  // A program may skip because a call was refused, but not because its kernel went wrong.
  const bool has_kernel_fault =
      verdict.cause == Cause::cuda_error && std::ranges::any_of(run.failed_calls, is_kernel_fault, &FailedCall::error);
  if (process.timed_out) {
    verdict = Verdict::failed(Cause::timeout, fmt::format("still running after {} s{}", job.instance->timeout, call));
  } else if (process.exit.signal == SIGKILL) {
    verdict = Verdict::unknown(Cause::host, "the program was killed, perhaps for want of memory");
  } else if (process.exit.signal != 0 && verdict.status != Status::error) {
    verdict = Verdict::failed(Cause::crash, "the program " + process.exit.text() + call);
  } else if (could_not_start(process)) {
    verdict = Verdict::unknown(Cause::host, "the program cannot start on this machine");
  } else if (process.exit.code == job.instance->program->skip_exit_code && !has_kernel_fault) {
    verdict = Verdict::skipped(Cause::requirement, "the program " + process.exit.text() + call);
  } else if (verdict.status == Status::fail || verdict.status == Status::error) {
    verdict.detail += "\nthe program " + process.exit.text();
  }
  return verdict;
}

Verdict judge_exit_code(const Program& program, const Finished& process) {
  if (process.exit.code == program.exit_code) return Verdict::pass();
  return Verdict::failed(Cause::exit_code,
                         fmt::format("the program {}, not {}", process.exit.text(), program.exit_code));
}

Verdict judge_stdout(const Program& program, const Finished& process) {
  const std::string_view got = without_trailing_space(process.output);
  const std::string cut = process.truncated ? "; it is so long that only its start and end were kept" : "";
  if (program.stdout_text && got != without_trailing_space(*program.stdout_text))
    return Verdict::failed(Cause::stdout_text,
                           first_difference(without_trailing_space(*program.stdout_text), got) + cut);
  if (!program.stdout_matches) return Verdict::pass();
  // The trimmed output is tried too, so that `$` matches before a final line break as in other regex dialects.
  const RE2 pattern(*program.stdout_matches, RE2::Quiet);
  if (RE2::PartialMatch(process.output, pattern) || RE2::PartialMatch(got, pattern)) return Verdict::pass();
  return Verdict::failed(Cause::stdout_text,
                         fmt::format("the output has no match for {}{}", *program.stdout_matches, cut));
}

Verdict judge_never_prints(const Program& program, const ProgramRun& run) {
  for (const std::string& text : program.never_prints) {
    const RE2 pattern("(?m)(" + text + ")", RE2::Quiet);
    // A framework may put what its tests print into the report instead.
    for (const std::string* stream : {&run.process.output, &run.process.errors, &run.report}) {
      if (std::string found; RE2::PartialMatch(*stream, pattern, &found))
        return Verdict::failed(Cause::stdout_text, fmt::format("the program printed {}, which `never_prints` forbids",
                                                               quote_for_cpp(shorten(found, 300))));
    }
    if (run.process.truncated)
      return Verdict::unknown(Cause::host, "the output is too long to be searched whole for `never_prints`");
  }
  return Verdict::pass();
}

std::string printed_by(const Finished& process) {
  const auto section = [](std::string_view name, std::string_view text) {
    text = without_trailing_space(text);
    return text.empty() ? ""
                        : fmt::format("\n{}:\n{}", name, without_trailing_space(indent(shorten(text, 1500), "  ")));
  };
  return section("stdout", process.output) + section("stderr", process.errors);
}

std::string caveats_of(const Job& job) {
  const Case& instance = *job.instance;
  std::vector<std::string> caveats;
  if (!instance.program->allows_any_cuda_error && !logs_failed_calls(*job.lane.device)) {
    caveats.push_back(fmt::format("driver {} cannot tell whether a CUDA call failed; that needs {} or later",
                                  job.lane.device->driver, first_logging_driver));
  }
  if ((instance.limits.registers || instance.limits.spill_bytes) && !job.lane.result.registers)
    caveats.emplace_back("`limits` are on machine code, and this GPU loads none from the program");
  return join(caveats, "\n");
}

}  // namespace warpcheck
