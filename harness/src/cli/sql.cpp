#include <iostream>
#include <iterator>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/sql_output.hpp"
#include "support/text.hpp"

namespace warpcheck {

Action define_sql(CLI::App& command) {
  auto sql = std::make_shared<std::string>();
  command
      .add_option("query", *sql,
                  "A SELECT on the views results and runs; - to read it from standard input; or a saved query: " +
                      join(saved_query_names(), ", "))
      ->type_name("QUERY")
      ->required();
  return [=](const CommonOptions& common) {
    const std::string text = *sql == "-" ? std::string(std::istreambuf_iterator<char>(std::cin), {}) : *sql;
    const HistoryDatabase database(common.config().database, HistoryDatabase::Access::read);
    UserQuery query(database, text);
    print_query(printer_for(common), query);
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
