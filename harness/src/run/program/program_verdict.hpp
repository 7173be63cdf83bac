#pragma once

#include "run/program/program_process.hpp"

namespace warpcheck {

// Each is a pass if it has no complaint.

// Whether the process ran to its end, and with the CUDA errors that the case allows: a skip, a timeout, a crash, a
// failed call, or an error of the host.
Attempt judge_process(const Job& job, const ProgramRun& run);
Verdict judge_exit_code(const Program& program, const Finished& process);
Verdict judge_stdout(const Program& program, const Finished& process);

// The end of what it printed, as lines to append to a detail.
std::string printed_by(const Finished& process);

// What a pass of this job leaves unchecked; empty if nothing.
std::string caveats_of(const Job& job);

}  // namespace warpcheck
