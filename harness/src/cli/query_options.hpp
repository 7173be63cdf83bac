#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "history/store/lane_history.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// What the commands that read the history share.
struct QueryOptions {
  std::vector<std::string> cases;
  Selection selection;
  std::string run;
  std::string label;
};

// CASE, which a command may go on to require.
CLI::Option* add_case_arguments(CLI::App& command, QueryOptions& options);
// `run`'s choosing flags, --label, and --run if it has help.
void add_query_flags(CLI::App& command, QueryOptions& options, const char* run_help);
// Leaves `runs` at 0 for all.
void add_last_flag(CLI::App& command, std::size_t& runs);

inline constexpr const char* only_this_run = "Only this run: an id, a unique prefix, or latest";
inline constexpr const char* up_to_this_run = "As things stood after this run: an id, a unique prefix, or latest";

QueryPrinter printer_for(const CommonOptions& common);

// The history, open and narrowed to what the options choose.
class OpenQuery {
 public:
  OpenQuery(const CommonOptions& common, const QueryOptions& options);

  // False, after saying why, if the options choose no results.
  bool has_results() const;
  // The runs from here on are those that --run names, for a command that takes it to mean "only this run".
  RunIndex first_chosen_run() const;

  const QueryOptions& options;
  const QueryPrinter out;
  const Config config;
  const HistoryDatabase database;
  const LaneHistory history;
};

// Adds the flags of a query, and returns the action that opens the history for `answer` if there are results.
Action query_action(CLI::App& command, std::shared_ptr<QueryOptions> options, const char* run_help,
                    std::function<void(const OpenQuery&)> answer);

}  // namespace warpcheck
