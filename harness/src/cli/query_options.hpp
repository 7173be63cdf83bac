#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "history/store/lane_history.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// The options shared by the commands that read the history.
struct QueryOptions {
  std::vector<std::string> cases;
  Selection selection;
  std::string run;
  std::string label;
};

// Adds the positional CASE argument, and returns it so that a command can make it required.
CLI::Option* add_case_arguments(CLI::App& command, QueryOptions& options);
// Adds the selection flags and --label, and also --run unless `run_help` is null.
void add_query_flags(CLI::App& command, QueryOptions& options, const char* run_help);
// Adds --last. Without the flag `runs` keeps its value, and callers take 0 to mean all runs.
void add_last_flag(CLI::App& command, std::size_t& runs);

inline constexpr const char* only_this_run = "Only this run: an id, a unique prefix, or latest";
inline constexpr const char* up_to_this_run = "As things stood after this run: an id, a unique prefix, or latest";

QueryPrinter printer_for(const CommonOptions& common);

// The history, open and narrowed to what the options choose.
class OpenQuery {
 public:
  // With `one`, the history ends with --run, or else with latest_proper_run(), and has only the runs of its label.
  enum class Labels { all, one };
  OpenQuery(const CommonOptions& common, const QueryOptions& options, Labels labels = Labels::all);

  // Returns whether the options choose any results. If they choose none, prints the reason.
  bool check_for_results() const;
  // Returns the index of the run that --run names, which is the last run loaded, or 0 without --run.
  RunIndex first_chosen_run() const;

  const QueryOptions& options;
  const QueryPrinter out;
  const Config config;
  const HistoryDatabase database;
  const LaneHistory history;
};

// Adds the query flags, and returns an action that opens the history and calls `answer` if any results are chosen.
Action query_action(CLI::App& command, std::shared_ptr<QueryOptions> options, const char* run_help,
                    std::function<void(const OpenQuery&)> answer);

}  // namespace warpcheck
