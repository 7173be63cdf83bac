#pragma once

#include <string_view>

#include "history/record/result_fields.hpp"
#include "history/store/sql_statement.hpp"

namespace warpcheck {

// Reads a row of the view `results` or `keyed_results`. StoredOutputs gives the `output`.
void read_result_row(const SqlStatement& row, Result& result);
}  // namespace warpcheck
