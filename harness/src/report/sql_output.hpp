#pragma once

#include "history/store/user_query.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

void print_query(const QueryPrinter& out, UserQuery& query);

}  // namespace warpcheck
