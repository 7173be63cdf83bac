#pragma once

#include "run/program/program_process.hpp"

namespace warpcheck {

// Each judge_* function returns a pass if it finds nothing wrong.

// Checks that the process ran to its end, with only the CUDA errors that the case allows. Otherwise the verdict is a
// skip, a timeout, a crash, a failed or missing CUDA error, or a host error.
Verdict judge_process(const Job& job, const ProgramRun& run);
Verdict judge_exit_code(const Program& program, const Finished& process);
Verdict judge_stdout(const Program& program, const Finished& process);
Verdict judge_never_prints(const Program& program, const ProgramRun& run);

// Returns the process's stdout and stderr, shortened, as lines to append to a verdict's detail.
std::string printed_by(const Finished& process);

// Describes what a pass of this job leaves unchecked. Returns an empty string if everything is checked.
std::string caveats_of(const Job& job);

}  // namespace warpcheck
