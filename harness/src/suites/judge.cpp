#include "suites/judge.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <csignal>

#include "device/cuda_driver.hpp"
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

std::string explain_failed_calls(const ProgramLane& lane, const std::vector<FailedCall>& failed) {
  const FailedCall& call = failed[0];
  std::size_t calls = 0;
  for (const FailedCall& kind : failed) calls += kind.count;
  const std::string explained =
      cuda_error_meaning(call.error).empty()
          ? call.error_name
          : explain_cuda_error(call.error, lane.toolkit != nullptr ? lane.toolkit->version : "", lane.archs, lane.gpu);
  const auto& expected = lane.instance.expect_error;
  return fmt::format("{}{}\nfrom {}{}{}", explained, expected ? "; expected " + cuda_error_name(*expected) : "",
                     call.function.empty() ? "the driver" : call.function,
                     calls > 1 ? fmt::format(", the first of {} that failed", counted(calls, "call")) : "",
                     call.reason.empty() ? "" : ": " + call.reason);
}

// Returns whether the call shows that a kernel faulted, or could not be loaded or launched.
bool has_lost_a_kernel(const FailedCall& call) {
  return is_kernel_fault(call.error) || is_load_error(call.error) || call.function.starts_with("cuLaunchKernel") ||
         call.function.starts_with("cuLaunchCooperative") || call.function.starts_with("cuGraphLaunch");
}

Verdict judge_calls(const DriverLog& log, const ProgramLane& lane, std::string_view test) {
  const std::vector<FailedCall> calls = log.calls_without_probes();
  const Case& instance = lane.instance;
  const Program& program = lane.program();
  // The runtime refuses a driver that is too old without calling it, so the log stays empty.
  const std::string shortfall =
      lane.toolkit == nullptr ? "" : driver_shortfall(lane.toolkit->version, Arch::Form::machine_code, "", lane.gpu);
  if (!shortfall.empty() && !program.allows(0, test))
    return Verdict::failed(Cause::cuda_error, "cudaErrorInsufficientDriver: " + shortfall);

  const bool awaits_error =
      instance.expect_error && std::ranges::count(calls, *instance.expect_error, &FailedCall::error) == 0;
  std::vector<FailedCall> counted;
  std::vector<FailedCall> noted;
  for (const FailedCall& call : calls) {
    // Where any error is allowed, another one than the expected still explains why that did not come.
    if (call.error == instance.expect_error ||
        (program.allows(call.error, test) && !(awaits_error && program.allows(0))))
      continue;
    const bool counts =
        program.counts_every_call || awaits_error || has_lost_a_kernel(call) || is_gpu_busy_error(call.error);
    (counts ? counted : noted).push_back(call);
  }
  if (!counted.empty()) {
    // Another program may have filled or taken the GPU.
    const int error = counted[0].error;
    const bool is_the_hosts = (error == cuda_error::out_of_memory || is_gpu_busy_error(error)) &&
                              std::ranges::none_of(counted, is_kernel_fault, &FailedCall::error);
    return {is_the_hosts ? Status::error : Status::fail,
            is_the_hosts ? Cause::host : Cause::cuda_error,
            explain_failed_calls(lane, counted),
            {.cuda_error = error}};
  }
  if (!awaits_error)
    return Verdict::pass(noted.empty() ? "" : "a call was refused: " + explain_failed_calls(lane, noted));
  if (!logs_failed_calls(lane.gpu)) {
    return Verdict::skipped(Cause::driver_too_old,
                            fmt::format("`expect_error` on a program needs driver {} or later, this is {}",
                                        first_logging_driver, lane.gpu.driver));
  }
  return Verdict::failed(Cause::no_error, fmt::format("expected {}, but the driver logged no failed call",
                                                      cuda_error_name(*instance.expect_error)));
}

// The shell that ran a command reports the command's death in words, and exits with 128 plus the signal.
Exit behind_the_shell(const Exit& exit, std::string_view errors) {
  static const RE2 notice(
      R"((Segmentation fault|Aborted|Bus error|Floating point exception|Illegal instruction|Killed)\b)", RE2::Latin1);
  return exit.code > 128 && exit.code <= 128 + SIGSEGV && RE2::PartialMatch(errors, notice)
             ? Exit{.signal = exit.code - 128}
             : exit;
}

}  // namespace

Verdict judge_hardware(const DriverLog& log, const ProgramLane& lane) {
  const DeviceInfo& gpu = lane.gpu;
  for (const std::string& digits : log.gpus) {
    if (!contains(replace_all(join(lane.gpus, ","), "-", ""), digits))
      return Verdict::unknown(Cause::host,
                              fmt::format("it took GPU-{}, and not its own {}; leave CUDA_VISIBLE_DEVICES as it is",
                                          digits.substr(0, 8), short_device(gpu.id)));
  }
  for (const std::string& library : log.drivers) {
    const std::string release = release_of_library(library);
    if (release.empty() ? !gpu.driver_folder.empty() : release != gpu.driver)
      return Verdict::unknown(
          Cause::host, fmt::format("it loaded {}, and not its own driver {}; add to LD_LIBRARY_PATH only at the end",
                                   library, gpu.driver));
  }
  return Verdict::pass();
}

Verdict with_driver_log(Verdict own, const DriverLog& log, const ProgramLane& lane, std::string_view test,
                        bool may_fault) {
  if (Verdict elsewhere = judge_hardware(log, lane); !elsewhere.passed()) return elsewhere;
  // A suite goes on without a module that was refused as it was imported.
  const bool has_gone_on = test.empty() && lane.instance.has_tests() && own.passed();
  // A test that has caught the refusal may still have met wrong code of the toolkit's.
  const bool has_failed_anyway =
      own.status == Status::fail && (own.cause != Cause::mismatch || (log.loaded.has_jit_code && !test.empty()));
  if (!log.refusal.empty() && !has_gone_on && !has_failed_anyway && !log.has_kernel_fault())
    return Verdict::skipped(Cause::requirement, log.refusal);
  if (may_fault || own.status == Status::xfail) return own;
  Verdict calls = judge_calls(log, lane, test);
  const bool is_telling = own.status == Status::error || own.cause == Cause::timeout ||
                          (own.cause == Cause::crash && calls.status != Status::error) ||
                          // A test may skip because a call was refused, but not because its kernel went wrong.
                          (own.status == Status::skip && !log.has_kernel_fault());
  const bool is_own_first = calls.passed() || (is_telling && !was_refused_a_context(calls));
  if (is_own_first && calls.cause == Cause::no_error) return own;
  Verdict& first = is_own_first ? own : calls;
  const Verdict& second = is_own_first ? calls : own;
  if (!second.detail.empty())
    first.detail += fmt::format("{}{}{}", first.detail.empty() ? "" : "\n",
                                is_own_first && !calls.passed() ? "after " : "", second.detail);
  return std::move(first);
}

bool tells_of_a_full_gpu(std::string_view text) {
  static const RE2 words(
      R"((?i:(out of|insufficient|not enough)( \w+){0,2} memory)|OutOfMemoryError|_OUT_OF_MEMORY|ErrorMemoryAllocation|STATUS_ALLOC_FAILED|RESOURCE_EXHAUSTED)",
      RE2::Latin1);
  return RE2::PartialMatch(text, words);
}

Shortage shortage_in(const Verdict& verdict, const DriverLog& log, std::string_view output) {
  static const RE2 of_the_host(R"(bad_alloc|\bMemoryError\b|Cannot allocate memory)", RE2::Latin1);
  static const RE2 of_an_amount(R"((?i)\b(free|available|enough|little|low|more)\b|\d ?[GM]i?B)", RE2::Latin1);
  const auto says = [&](const RE2& words) { return !verdict.passed() && RE2::PartialMatch(output, words); };
  // Old drivers log nothing, and a library may give up after only asking how much is free.
  if (std::ranges::count(log.calls, cuda_error::out_of_memory, &FailedCall::error) > 0 ||
      (!verdict.passed() && tells_of_a_full_gpu(output)) ||
      (verdict.status == Status::skip && mentions(output, "memory") && says(of_an_amount)))
    return Shortage::gpu_memory;
  return verdict.cause == Cause::timeout || verdict.detail.starts_with(killed_program().detail) || says(of_the_host)
             ? Shortage::host
             : Shortage::none;
}

bool was_refused_memory(const Verdict& verdict) { return verdict.symptoms.cuda_error == cuda_error::out_of_memory; }

bool was_refused_a_context(const Verdict& verdict) {
  return verdict.status == Status::error && is_gpu_busy_error(verdict.symptoms.cuda_error);
}

Verdict judge_end(const Program& program, const Finished& process, double limit) {
  const std::string& errors = process.errors.empty() ? process.output : process.errors;
  const Exit exit = program.command ? behind_the_shell(process.exit, errors) : process.exit;
  if (process.timed_out) return Verdict::failed(Cause::timeout, fmt::format("still running after {} s", limit));
  if (exit.signal == SIGKILL) return killed_program();
  if (exit.signal != 0) return Verdict::failed(Cause::crash, "the program " + exit.text());
  if (Verdict start = judge_start(errors);
      !start.passed() && exit.code != 0 && (exit.code == 127 || !errors.starts_with("sh:")))
    return start;
  return exit.code == program.skip_exit_code ? Verdict::skipped(Cause::requirement, "the program " + exit.text())
                                             : Verdict::pass();
}

Verdict judge_start(std::string_view errors) {
  static const RE2 complaint(
      R"(^(\S+: error while loading shared libraries|\S+: .*version `.*' not found|sh: .*: (command )?not found$))");
  return RE2::PartialMatch(first_line(errors), complaint)
             ? Verdict::unknown(Cause::host, "the program cannot start on this machine")
             : Verdict::pass();
}

Verdict killed_program() { return Verdict::unknown(Cause::host, "the program was killed, perhaps for want of memory"); }

Verdict unfinished_report(const Exit& exit) {
  return Verdict::failed(Cause::crash, fmt::format("the program {} before it had written its report", exit.text()));
}

Verdict failure_outside_tests(const std::string& detail) {
  return Verdict::failed(Cause::exit_code, "a failure outside any test:\n" + detail);
}

Verdict judge_exit_code(const Program& program, const Exit& exit) {
  if (exit.code == program.exit_code) return Verdict::pass();
  return Verdict::failed(Cause::exit_code, fmt::format("the program {}, not {}", exit.text(), program.exit_code));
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

Verdict judge_never_prints(const Program& program, std::initializer_list<std::string_view> texts, bool is_cut) {
  for (const std::string& forbidden : program.never_prints) {
    const RE2 pattern("(?m)(" + forbidden + ")", RE2::Quiet);
    for (const std::string_view text : texts) {
      if (std::string found; RE2::PartialMatch(text, pattern, &found))
        return Verdict::failed(Cause::stdout_text, fmt::format("the program printed {}, which `never_prints` forbids",
                                                               quote_for_cpp(shorten(found, 300))));
    }
  }
  if (!is_cut || program.never_prints.empty()) return Verdict::pass();
  return Verdict::unknown(
      Cause::host,
      fmt::format("the output is longer than the {} MiB that `never_prints` can search", largest_output >> 20));
}

std::string excerpt(std::string_view title, std::string_view text) {
  text = without_trailing_space(text);
  return text.empty() ? "" : fmt::format("\n{}:\n{}", title, without_trailing_space(indent(shorten(text, 1500), "  ")));
}

std::string printed_by(const Finished& process) {
  return excerpt(process.errors.empty() ? "output" : "stdout", process.output) + excerpt("stderr", process.errors);
}

std::string kept_output(std::string_view text) { return shorten(text, largest_kept_output); }

}  // namespace warpcheck
