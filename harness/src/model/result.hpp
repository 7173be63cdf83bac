#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/test_id.hpp"

namespace warpcheck {

enum class Status { pass, built, fail, flaky, xfail, xpass, skip, error };

enum class Cause {
  none,
  // The causes of a failure.
  mismatch,
  unwritten,
  overrun,
  cuda_error,
  no_error,
  crash,
  timeout,
  build,
  resources,
  arguments,
  exit_code,
  stdout_text,
  sanitizer,
  // The causes of a skip.
  requirement,
  unsupported_arch,
  driver_too_old,
  needs_gpu,
  self_reference,
  // The causes of an error.
  reference,
  device_lost,
  node_lost,
  host,
};

// These return the names that users see. The name of Cause::none is empty.
std::string_view name_of(Status status);
std::string_view name_of(Cause cause);
std::optional<Status> status_named(std::string_view name);
std::optional<Cause> cause_named(std::string_view name);
std::vector<std::string> failure_cause_names();

constexpr bool is_unexpected_failure(Status status) { return status == Status::fail || status == Status::flaky; }
constexpr bool is_right(Status status) { return status == Status::pass || status == Status::xpass; }
constexpr bool is_steady_failure(Status status) { return status == Status::fail || status == Status::xfail; }
constexpr bool is_any_failure(Status status) { return is_unexpected_failure(status) || status == Status::xfail; }
constexpr bool is_checked(Status status) {
  return is_right(status) || is_steady_failure(status) || status == Status::flaky;
}
constexpr bool keeps_output(Status status) { return is_unexpected_failure(status) || status == Status::error; }
constexpr bool passed_on_retry(Status status, std::optional<std::int64_t> attempts) {
  return is_right(status) && attempts.value_or(1) > 1;
}

// Facts about a failure beyond its cause. Code must test these and not `detail`, which is for people and may be
// reworded.
struct Symptoms {
  int cuda_error = 0;  // a CUDA driver error code
  int signal = 0;      // the one that ended the worker
  std::string sanitizer_tool;
  bool compiler_crashed = false;  // crashed or hung, as opposed to rejecting the source
  bool compiler_hung = false;
  bool lacks_launch_bounds = false;  // without them the compiler took more registers than the block can have
  std::vector<std::string> changed_inputs;

  bool operator==(const Symptoms&) const = default;
};

// A lane's final verdict and description. A text field that does not apply is empty here, and null in JSON and SQL.
struct Result {
  std::string run;
  std::string started;
  std::string label;
  std::string revision;

  std::string case_name;  // id().text()
  std::string test;       // empty for an instance as a whole
  std::string case_hash;

  std::string toolkit;
  std::string toolkit_version;
  std::string arch;

  std::string host;
  std::string device;
  std::string device_name;
  std::string cc;
  std::string driver;
  std::string kernel_driver;
  std::string driver_name;  // empty for the system's driver
  std::string gpus;         // of a test that had several: their ids with commas between, `device` first

  Status status = Status::error;
  Cause cause = Cause::none;
  std::string detail;
  std::optional<std::int64_t> attempts;  // a pass has several if it came on its framework's own retry

  std::optional<std::int64_t> max_ulp;
  std::string output_hash;
  std::string code_hash;
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> spill_bytes;
  std::optional<double> time_ms;
  std::optional<double> duration_ms;  // how long a program or a test ran
  std::optional<double> gpu_share;    // how much of a GPU the test is to get when it next runs beside others
  std::string output;                 // all that a program or a test printed, if it failed or erred

  Symptoms symptoms;            // not stored, so a result from the history has none
  bool is_provisional = false;  // not stored; a later result for the lane will replace this one

  TestId id() const { return TestId::ending_in(case_name, test); }

  bool operator==(const Result&) const = default;
};

// Of a longer `output`, the start and the end are kept.
inline constexpr std::size_t largest_kept_output = 16 << 20;

// The `device` of a result that ran on the host's CPU.
inline constexpr std::string_view cpu_device = "cpu";

// A status with its cause and evidence.
struct Verdict {
  // A verdict that nobody has given is an error, so that a path which forgets to judge cannot pass.
  explicit Verdict() = default;
  Verdict(Status status, Cause cause, std::string detail, Symptoms symptoms = {})
      : status(status), cause(cause), detail(std::move(detail)), symptoms(std::move(symptoms)) {}

  static Verdict pass(std::string caveat = "") { return {Status::pass, Cause::none, std::move(caveat)}; }
  static Verdict built(std::string caveat = "") { return {Status::built, Cause::none, std::move(caveat)}; }
  static Verdict failed(Cause cause, std::string detail, Symptoms symptoms = {}) {
    return {Status::fail, cause, std::move(detail), std::move(symptoms)};
  }
  static Verdict skipped(Cause cause, std::string detail) { return {Status::skip, cause, std::move(detail)}; }
  static Verdict unknown(Cause cause, std::string detail) { return {Status::error, cause, std::move(detail)}; }

  bool passed() const { return status == Status::pass; }

  Status status = Status::error;
  Cause cause = Cause::host;
  std::string detail;
  Symptoms symptoms;
};

}  // namespace warpcheck
