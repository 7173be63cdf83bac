#include "history/store/prune.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "history/analysis/standard.hpp"
#include "support/cache.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

struct PruneOptions {
  std::optional<unsigned> days;
  std::optional<unsigned> runs;
  unsigned cache_days = 30;
  double cache_gigabytes = 20;
  bool dry_run = false;
};

std::vector<StoredRun> prune_history(const Config& config, const PruneOptions& options) {
  const HistoryDatabase database(config.database, HistoryDatabase::Access::change);
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  Retention retention{.runs_a_label = options.runs};
  if (const auto days = options.days || options.runs ? options.days : config.keep_days)
    retention.age = std::chrono::days(*days);
  if (runs_to_drop(database, retention, now).empty()) return {};

  // Or else a label would forget what it is below, and turn green by itself.
  const HistoryDatabase reader(config.database, HistoryDatabase::Access::read);
  for (const LaneChange& change : open_shortfalls(LaneHistory(reader, {}), *config.accepted))
    retention.keep_from.insert(change.before ? change.before->run : change.last_good);
  reader.execute("ROLLBACK");
  auto runs = runs_to_drop(database, retention, now);
  if (!options.dry_run) drop_runs(database, runs);
  return runs;
}

void prune(const CommonOptions& common, const PruneOptions& options) {
  const Config config = common.config();
  // A machine that only builds has a cache and no history.
  const bool has_history = !common.database.empty() || fs::exists(config.database);
  std::vector<std::string> runs;
  std::uint64_t results = 0;
  for (const StoredRun& run : has_history ? prune_history(config, options) : std::vector<StoredRun>()) {
    runs.push_back(run.name);
    results += run.counts.total();
  }
  Cache::Pruned cache;
  if (!options.dry_run) {
    remove_abandoned_temp_folders();
    cache =
        Cache().prune(std::chrono::days(options.cache_days), static_cast<std::uint64_t>(options.cache_gigabytes * 1e9));
  }

  const QueryPrinter out = printer_for(common);
  if (out.wants_json()) {
    return out.print_row({{"dry_run", options.dry_run},
                          {"runs", runs},
                          {"results", results},
                          {"cache_entries", cache.entries},
                          {"cache_bytes", cache.bytes}});
  }
  out.remark(fmt::format("history: {} {} with {}", options.dry_run ? "would drop" : "dropped",
                         counted(runs.size(), "run"), counted(results, "result")));
  if (options.dry_run) {
    for (const std::string& run : runs) out.remark("  " + run);
  } else {
    out.remark(fmt::format("cache: dropped {}, {:.1f} MB; {:.1f} MB stay", counted(cache.entries, "file"),
                           static_cast<double>(cache.bytes) / 1e6, static_cast<double>(cache.bytes_kept) / 1e6));
  }
}

}  // namespace

Action define_prune(CLI::App& command) {
  auto options = std::make_shared<PruneOptions>();
  const auto add = [&](const char* flag, auto& value, const char* kind, double least, const char* help) {
    command.add_option(flag, value, help)->type_name(kind)->check(CLI::Range(least, 1e5).description(""));
  };
  add("--keep-days", options->days, "DAYS", 0, "Drop runs older than this (default: the config's keep_days, or none)");
  add("--keep-runs", options->runs, "N", 1, "Keep only the newest N runs of each label");
  add("--cache-days", options->cache_days, "DAYS", 0, "Drop cache entries unused for this long (default: 30)");
  add("--cache-size", options->cache_gigabytes, "GB", 0, "Then shrink the cache to this size (default: 20)");
  command.add_flag("--dry-run", options->dry_run, "List the runs that would go, and change nothing");
  return [=](const CommonOptions& common) {
    prune(common, *options);
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
