#pragma once

#include <string>
#include <string_view>

#include "model/result.hpp"
#include "model/run_part.hpp"

namespace warpcheck {

// Returns one line of a record, with its newline. A record holds a part's line, then the results, and then the part's
// line again with its final state.
std::string record_line(const Result& result);
std::string record_line(const RunPart& part);

std::string_view name_of(RunState state);

// Throws an InputError, without a file position, if the line is malformed.
RunPart parse_run_part(std::string_view line);

}  // namespace warpcheck
