#pragma once

#include "suites/driver_log.hpp"
#include "suites/stage.hpp"
#include "worker/execution.hpp"

// What warpcheck adds to a program's or a framework's own verdict. Each judge_* function returns a pass if it finds
// nothing wrong.
namespace warpcheck {

// Checks that the process started and ran to its end, within `limit` seconds, and did not ask to be skipped.
Verdict judge_end(const Program& program, const Finished& process, double limit);
// Checks what a failed process printed for the loader's complaint that a library is missing.
Verdict judge_start(std::string_view errors);
Verdict killed_program();
Verdict unfinished_report(const Exit& exit);
Verdict failure_outside_tests(const std::string& detail);
Verdict judge_exit_code(const Program& program, const Exit& exit);
Verdict judge_stdout(const Program& program, const Finished& process);
Verdict judge_never_prints(const Program& program, std::initializer_list<std::string_view> texts, bool is_cut = false);

// Checks that the process has used the GPU and the driver that its result will name.
Verdict judge_hardware(const DriverLog& log, const ProgramLane& lane);
// Returns the verdict of `test` once the driver's log is known; an empty name stands for all that is outside the tests.
// If `may_fault`, its framework expects it to fail, so no failed call counts.
Verdict with_driver_log(Verdict own, const DriverLog& log, const ProgramLane& lane, std::string_view test = "",
                        bool may_fault = false);
// Looks for signs that the verdict might be another if the test had more room, even if it has passed or skipped.
Shortage shortage_in(const Verdict& verdict, const DriverLog& log, std::string_view output);
// Returns whether a failure's text says that the GPU has run out of memory.
bool tells_of_a_full_gpu(std::string_view text);
// Returns whether the verdict is the driver's refusal of an allocation.
bool was_refused_memory(const Verdict& verdict);
// Returns whether the GPU or its MPS server was busy, so that the verdict says nothing about the test.
bool was_refused_a_context(const Verdict& verdict);

// Returns the text, shortened, as lines to append to a verdict's detail.
std::string excerpt(std::string_view title, std::string_view text);
std::string printed_by(const Finished& process);
// Returns what Result::output keeps of the text.
std::string kept_output(std::string_view text);

}  // namespace warpcheck
