#include "lifecycle/run_log.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "history/record/record.hpp"
#include "lifecycle/outputs.hpp"
#include "lifecycle/run_links.hpp"
#include "report/gate_summary.hpp"
#include "report/printable.hpp"
#include "support/build_info.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace warpcheck {
namespace {

constexpr std::chrono::milliseconds batch_interval(50);
constexpr Seconds package_interval(1);
constexpr std::size_t largest_batch = 8192;
constexpr std::size_t most_buffered_bytes = 4 * largest_kept_output;

void refuse_repeated_part(const fs::path& database_file, const RunPart& part) {
  // Open with `create`, since another run may be creating the database at this moment.
  const HistoryDatabase database(database_file, HistoryDatabase::Access::create);
  for (const StoredRun& run : stored_runs(database)) {
    if (run.name != part.run) continue;
    for (const RunPart& stored : parts_of(database, run)) {
      const auto in_both = [&](const DeviceInfo& device) {
        return std::ranges::any_of(part.devices, [&](const DeviceInfo& own) { return own.is_same(device); });
      };
      if (stored.host != part.host || stored.command != part.command || stored.shard.number != part.shard.number)
        continue;
      if (!stored.devices.empty() && std::ranges::none_of(stored.devices, in_both)) continue;
      throw InputError(
          fmt::format("{} has already taken part in run {}; use --resume, or another --run-id", part.host, part.run));
    }
  }
}

// A suite that makes up packages as it goes must not swell its run's part.
bool add_version(Packages& packages, const std::string& name, const std::string& version) {
  constexpr std::size_t most_packages = 1000;
  constexpr std::size_t most_versions = 4;
  if (packages.size() >= most_packages && !packages.contains(name)) return false;
  std::vector<std::string> versions = split(replace_all(packages[name], ", ", "\n"), '\n');
  if (versions.size() >= most_versions || std::ranges::count(versions, version) > 0) return false;
  versions.push_back(version);
  std::ranges::sort(versions);
  packages[name] = join(versions, ", ");
  return true;
}

}  // namespace

Rerun rerun_of(const Workload& workload, std::vector<std::string> flags) {
  Rerun rerun{std::move(flags), {}};

  if (std::ranges::count(rerun.flags, "--bundle") > 0) return rerun;
  const fs::path here = fs::current_path();
  for (const Case& instance : workload.cases) {
    const auto holds_it = [&](const fs::path& folder) {
      std::error_code absent;
      return instance.file.native().starts_with((folder / "").native()) ||
             fs::equivalent(folder / (instance.file_name + instance.file.extension().native()), instance.file, absent);
    };
    if (std::ranges::any_of(workload.config.cases, holds_it)) continue;
    rerun.paths[instance.name] =
        instance.file.lexically_proximate(here).string() + instance.name.substr(instance.file_name.size());
  }
  return rerun;
}

void note_outputs(Workload& workload, const RunLogOptions& options, const fs::path& folder) {
  std::vector<fs::path>& outputs = workload.compilers.outputs;
  outputs.insert(outputs.end(), {options.record, options.gate.junit, options.gate.markdown, folder});
}

RunPart new_run_part(const std::string& command, const Workload& workload, const std::vector<DeviceInfo>& devices,
                     const RunLogOptions& options) {
  RunPart part{.run = options.run_id.empty() ? random_hex(16) : options.run_id,
               .started = utc_now(),
               .label = options.label,
               .revision = options.revision.empty() ? workload.revision : options.revision,
               .commit = workload.commit,
               .host = host_name(),
               .command = command,
               .warpcheck_version = std::string(warpcheck_version()),
               .plan_hash = plan_hash(workload.cases, workload.matrix),
               .gaps = workload.gaps};
  for (const Toolkit& toolkit : workload.matrix.toolkits)
    part.toolkits.push_back({toolkit.name, toolkit.version, toolkit.host_compiler.version, toolkit.flags});
  part.links = links_from_ci_variables(part.revision);
  part.devices = devices;
  part.chosen = options.chosen;
  part.scope = options.scope;
  for (const Case& instance : workload.cases) {
    for (const std::string& test : instance.program ? instance.program->chosen_tests : std::vector<std::string>())
      part.scope.tests.insert(TestId{instance.name, test}.text());
  }
  part.shard = options.shard;
  // A run may not be resumed with flags that no longer ask for what was missing.
  if (!part.gaps.empty()) part.plan_hash = Hasher().add(part.plan_hash).add(part.gaps).digest().short_hex();
  // No case's hash covers the project that it builds or runs.
  if (std::ranges::any_of(workload.cases, &Case::is_external))
    part.plan_hash =
        Hasher().add(part.plan_hash).add(workload.revision).add(workload.uncommitted_edits()).digest().short_hex();
  part.named_toolkits = workload.named_toolkits;
  part.named_targets = workload.named_targets;
  // When hosts share a run id, each checks only its own entry of `pool`. The `gate` command checks all the entries.
  for (const auto& [host, gpus] : workload.config.pool) {
    if (command == "slurm" || (command == "run" && (options.run_id.empty() || host == part.host)))
      part.pool[host] = gpus;
  }
  if (!options.run_id.empty()) refuse_repeated_part(workload.config.database, part);
  return part;
}

void check_run_log_options(const RunPart& part, const Workload& workload, const RunLogOptions& options) {
  refuse_to_overwrite({options.record, options.gate.junit, options.gate.markdown}, workload.config, workload.cases);
  check_gate_options(workload.config.database, part, options.gate);
}

RunLog::RunLog(RunPart part, const Workload& workload, RunLogOptions options)
    : part_(std::move(part)),
      database_(workload.config.database),
      accepted_(workload.config.accepted),
      has_other_hosts_(part_.command == "run" && !options.run_id.empty() &&
                       workload.config.pool.size() > part_.pool.size()),
      options_(std::move(options)),
      packages_(part_.packages) {
  check_run_log_options(part_, workload, options_);
  clear_reports(options_.gate);
  remove_abandoned_temp_folders();
  recorder_.emplace(database_);
  if (!options_.record.empty()) {
    make_folders(options_.record.parent_path());
    record_ = open_file(options_.record, O_WRONLY | O_CREAT | O_TRUNC);
  }
  if (!options_.json) display_.emplace(stdout, rerun_of(workload, options_.rerun_flags));

  std::signal(SIGPIPE, SIG_IGN);
  catch_stop_signals();
  write_part(part_);
  recorder_->place_last(part_.run);
  if (display_) display_->begin(part_, workload.cases.size());
  passer_ = std::jthread([this] { pass_batches(); });
}

RunLog::~RunLog() { stop_passing(); }

bool RunLog::Batch::is_full() const { return results.size() >= largest_batch || output_bytes >= most_buffered_bytes; }

RunObserver RunLog::observer() {
  return {[this](std::size_t lanes) { planned_ = lanes; },
          [this](std::vector<Result> results) { add(std::move(results)); },
          [this](const LaneKey& suite) {
            const std::lock_guard lock(mutex_);
            ended_suites_.push_back(suite.text());
          },
          [this](std::set<std::string> gpus) { sharing_gpus_.merge(gpus); },
          [this](const Result& lane, const std::string& name, const std::string& version) {
            const std::lock_guard lock(mutex_);
            has_new_packages_ |= add_version(packages_[std::string(lane.id().instance)][lane.toolkit], name, version);
          }};
}

void RunLog::name_run_in(auto& line) const {
  line.run = part_.run;
  line.started = part_.started;
  line.label = part_.label;
  line.revision = part_.revision;
  if (line.host.empty()) line.host = part_.host;
}

void RunLog::add(RunPart node) {
  name_run_in(node);
  // A node's lanes with no device stay in its own record, so they cannot be demanded here.
  node.lanes -= std::min(node.lanes, node.results[""]);
  node.results.erase("");
  const std::lock_guard lock(mutex_);
  waiting_.nodes.push_back(std::move(node));
}

void RunLog::carry_over(std::vector<Result> results) {
  for (Result& result : results) name_run_in(result);
  const std::lock_guard lock(mutex_);
  waiting_.carried_over = results.size();
  waiting_.results = std::move(results);
  changed_.notify_all();
}

void RunLog::add(std::vector<Result> results) {
  for (Result& result : results) name_run_in(result);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !waiting_.is_full(); });
  for (const Result& result : results) {
    waiting_.output_bytes += result.output.size();
    // A second attempt could make a failure `flaky`, but never green.
    if (options_.fails_fast && is_unexpected_failure(result.status)) has_failed_fast_ = true;
  }
  std::ranges::move(results, std::back_inserter(waiting_.results));
  if (waiting_.is_full()) changed_.notify_all();
  if (has_failed_fast_) request_stop();
}

void RunLog::pass_batches() {
  for (bool last = false; !last;) {
    Batch batch;
    {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, batch_interval, [&] { return closing_ || waiting_.is_full(); });
      last = closing_;
      std::swap(batch, waiting_);
      changed_.notify_all();
    }
    try {
      if (fault_.empty()) pass_batch(batch);
    } catch (const std::exception& error) {
      fault_ = error.what();
      request_stop();
    }
  }
}

// A run that is killed writes no closing line, and --resume may not start the same programs again.
void RunLog::store_new_packages() {
  {
    const std::lock_guard lock(mutex_);
    if (Clock::now() < next_packages_ || !std::exchange(has_new_packages_, false)) return;
    part_.packages = packages_;
  }
  recorder_->write(part_);
  next_packages_ = deadline_after(package_interval);
}

void RunLog::pass_batch(Batch& batch) {
  store_new_packages();
  const std::vector<Result> results = recorder_->write(std::move(batch.results));
  for (const Result& result : results) {
    if (result.is_provisional) continue;
    ++part_.results[Slot::of(result).place().text()];
    if (!options_.failures_to_judge.empty() && result.status != Status::skip) {
      options_.failures_to_judge.erase(LaneKey::of(result));
      options_.failures_to_judge.erase({std::string(result.id().instance), Slot::of(result)});
    }
  }
  if (record_ || !display_) write_lines(results, batch.carried_over);
  carried_over_ += batch.carried_over;
  if (display_) display_->update(results, planned_, carried_over_);
  for (const RunPart& node : batch.nodes) write_part(node);
}

void RunLog::write_lines(std::span<const Result> results, std::size_t carried_over) {
  std::string lines;
  std::size_t old_bytes = 0;
  const auto flush = [&] {
    if (record_) write_all(record_.get(), lines, options_.record.native());
    if (!display_) write_all(STDOUT_FILENO, std::string_view(lines).substr(old_bytes), "the output");
    lines.clear();
    old_bytes = 0;
  };
  for (std::size_t n = 0; n < results.size(); ++n) {
    if (results[n].is_provisional) continue;
    // A failure from before the run was resumed has its output only in the database.
    if (std::string output = results[n].output.empty() ? recorder_->output_of(results[n]) : ""; output.empty()) {
      lines += record_line(results[n]);
    } else {
      Result whole = results[n];
      whole.output = std::move(output);
      lines += record_line(whole);
    }
    if (n >= carried_over) continue;
    old_bytes = lines.size();
    // Nothing else limits how much those outputs add up to. New results stay in one write, which a reader relies on.
    if (lines.size() > most_buffered_bytes) flush();
  }
  flush();
}

void RunLog::write_part(const RunPart& part) {
  recorder_->write(part);
  if (record_) write_all(record_.get(), record_line(part), options_.record.native());
}

void RunLog::stop_passing() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    changed_.notify_all();
  }
  if (passer_.joinable()) passer_.join();
}

ExitCode RunLog::complete(const std::function<void()>& work) {
  std::string cut_short;
  std::exception_ptr mistake;
  try {
    work();
  } catch (const Interrupted&) {
    cut_short = part_.command == "build"
                    ? "the build was stopped; the cache keeps what was compiled"
                    : fmt::format("the run was stopped{}; add --resume {} to this command to go on",
                                  has_failed_fast_ ? " at its first failure" : "", shell_quote(part_.run));
  } catch (const InputError& error) {
    cut_short = error.what();
    mistake = std::current_exception();
  } catch (const std::exception& error) {
    cut_short = error.what();
  }
  stop_passing();
  if (!fault_.empty()) cut_short = fault_;
  // After such a fault, some of a suite's results may not have been stored.
  if (fault_.empty()) std::ranges::move(ended_suites_, std::back_inserter(part_.ended_suites));
  part_.sharing_gpus.merge(sharing_gpus_);
  part_.packages = packages_;
  part_.state = cut_short.empty() ? RunState::complete : RunState::interrupted;
  part_.lanes = part_.command == "slurm" ? 0 : planned_ + carried_over_;
  if (const auto& unjudged = options_.failures_to_judge; cut_short.empty() && !unjudged.empty()) {
    part_.gaps.push_back(fmt::format("{} of run {} got only a skip this time, or no result; the first is {}",
                                     counted(unjudged.size(), "failure"), part_.reruns, unjudged.begin()->case_name));
  }
  part_.gaps.insert(part_.gaps.end(), gaps_.begin(), gaps_.end());
  if (!cut_short.empty()) part_.gaps.push_back(cut_short);
  if (display_) display_->end(part_);
  try {
    write_part(part_);
  } catch (const HostError& error) {
    throw HostError(fault_.empty() ? error.what() : fault_);
  }
  const ExitCode code = exit_code();
  if (mistake) std::rethrow_exception(mistake);
  return code;
}

ExitCode RunLog::exit_code() {
  GateRules rules{.accepted = accepted_};
  if (part_.command != "slurm") rules.share = part_;
  // A build leaves the pool to the hosts that will run its bundle.
  if (part_.command == "build") rules.share->pool.clear();
  // Another host may be the one that can run a toolkit, so only `gate` can tell.
  if (rules.share && has_other_hosts_) rules.share->named_toolkits = rules.share->named_targets = {};
  const HistoryDatabase history(database_, HistoryDatabase::Access::read);
  const RunVerdict verdict = gate_run(history, find_run(history, valid_utf8(part_.run)), options_.gate, rules);
  for (const std::string& gap : verdict.gaps) fmt::print(stderr, "incomplete: {}\n", printable(gap));
  if (!options_.gate.fail_on.empty() ||
      std::ranges::count(verdict.setbacks, Setback::relapse, &LaneChange::setback) > 0) {
    std::FILE* stream = display_ ? stdout : stderr;
    fmt::print(stream, "{}{}\n", setbacks_text(verdict, Style(stream)), gate_headline(verdict));
  }
  return has_failed_fast_ && fault_.empty() && verdict.has_failed() ? ExitCode::failed : exit_code_of(verdict);
}

}  // namespace warpcheck
