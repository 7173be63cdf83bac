#pragma once

#include <string>
#include <string_view>

namespace warpcheck {

// Wraps the text in a code span, so that none of it is read as markup, a link or a mention.
std::string code_span(std::string_view text);
// Works like code_span(), for a cell of a table.
std::string table_cell(std::string_view text);

}  // namespace warpcheck
