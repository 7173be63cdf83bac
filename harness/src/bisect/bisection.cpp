#include "bisect/bisection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bisect/lane_flags.hpp"
#include "bisect/stored_range.hpp"
#include "history/analysis/changes.hpp"
#include "model/failure_pattern.hpp"
#include "spec/project.hpp"
#include "support/archive.hpp"
#include "support/text.hpp"
#include "triage/laboratory.hpp"

namespace warpcheck {

WARPCHECK_ARCHIVED(CommitVerdict, answer, is_machines_fault, cause, detail)

namespace {

using Words = std::vector<std::string>;
using Kind = BisectFinding::Kind;

const Case* case_of(const TestId& id, const std::vector<Case>& cases) {
  const auto found = std::ranges::find(cases, id.instance, &Case::name);
  return found == cases.end() ? nullptr : &*found;
}

std::vector<Case> cases_for(const BisectRequest& request, const Config& config) {
  std::vector<Case> cases = load_cases(config, {request.wanted}, {}, NameKinds::of_cases_or_tests);
  if (cases.empty()) throw InputError("no case is chosen; `warpcheck list` prints their names");
  return cases;
}

std::optional<StoredRange> range_in_history(const BisectRequest& request, const Config& config,
                                            const std::vector<Case>& cases) {
  if (!fs::exists(config.database)) return std::nullopt;
  const auto is_chosen = [&](const TestId& id) {
    const Case* instance = case_of(id, cases);
    return instance != nullptr && (id.test.empty() || !instance->program || instance->program->chosen_tests.empty() ||
                                   any_glob_matches(instance->program->chosen_tests, id.test));
  };
  HistoryFilter filter{is_chosen, request.selection};
  if (!request.label.empty()) filter.label = request.label;
  auto range = stored_range({config.database, HistoryDatabase::Access::read}, filter);
  // A range that the user gives has nothing to do with a failure that has gone.
  return range && (range->is_standing || request.good.empty()) ? range : std::nullopt;
}

class Bisection {
 public:
  Bisection(const BisectRequest& request, const Config& config, const BisectObserver& observer)
      : request_(request), config_(config), observer_(observer) {}

  BisectReport run() {
    const std::string good = good_commit();
    bad_ = !request_.bad.empty() ? repository_.commit_named(request_.bad, "--bad")
           : stored_             ? commit_of(stored_->first_bad, "--bad")
                                 : repository_.commit_named("HEAD", "the default of --bad");
    if (stored_) {
      seek(stored_->failure);
    } else if (auto report = look_for_a_failure(good)) {
      return std::move(*report);
    }
    BisectReport report = search_from(good);
    if (report.finding.kind == Kind::not_reproduced && failure_.status == Status::flaky && !failure_.test.empty()) {
      observer_.remark("It passes alone, so it now runs with the other tests of its suite.");
      words_[1].resize(words_[1].size() - (failure_.case_name.size() - failure_.id().instance.size()));
      report = search_from(good);
    }
    if (request_.good.empty() && stored_->may_be_older(report.finding)) {
      const std::string older = stored_->long_good->revision.substr(0, stored_->long_good->revision.find("-dirty"));
      if (older != good && repository_.is_ancestor(older, good)) {
        observer_.remark("The test fails only sometimes, so that commit may have passed by luck. Going further back.");
        stored_->last_good = stored_->long_good;
        report = search_from(repository_.commit_named(older, "an older good run"));
      }
    }
    if (report.finding.kind != Kind::undecided) {
      for (const Digest& key : journal_keys_) fs::remove(cache_.path_of(key));
    }
    return report;
  }

 private:
  using Journal = std::map<std::string, std::vector<CommitVerdict>>;  // by commit

  NamedCommit named(const std::string& commit) const { return {commit, repository_.subject_of(commit)}; }

  std::string commit_of(const Result& result, const char* flag) const {
    const std::string& revision = result.revision;
    if (revision.empty()) throw InputError(fmt::format("run {} has no revision, so give {}", result.run, flag));
    if (revision.ends_with("-dirty"))
      throw InputError(fmt::format("run {} tested uncommitted edits; if they do not matter, add {} {:.12}", result.run,
                                   flag, revision.substr(0, revision.rfind('-'))));
    return repository_.commit_named(revision, "the revision of run " + result.run);
  }

  std::string good_commit() const {
    if (!request_.good.empty()) return repository_.commit_named(request_.good, "--good");
    if (stored_ && stored_->last_good) return commit_of(*stored_->last_good, "--good");
    throw InputError(fmt::format("the history has no {}, so name a commit at which it passed with --good",
                                 stored_ ? fmt::format("pass of {} before its failure", stored_->failure.case_name)
                                         : "failure of " + request_.wanted));
  }

  void seek(const Result& failure) {
    failure_ = failure;
    if (failure.test.empty()) build_failure_ = failure.detail;
    const Selection lane = lane_of(failure, request_.selection, config_);
    if (request_.selection.devices.empty() && !lane.devices.empty() && lane.devices[0] != failure.device)
      observer_.remark(fmt::format("That GPU is not here, so {} stands in for it.", lane.devices[0]));
    flags_ = flags_of(lane);
    if (stored_ && !stored_->sanitizer_tool.empty())
      flags_.insert(flags_.end(), {"--sanitize", stored_->sanitizer_tool});

    // A case outside the config's folders is known only by its path.
    const Case* instance = case_of(failure.id(), cases_);
    const auto holds_it = [&](const fs::path& folder) { return is_below(folder, instance->file); };
    words_ = {failure.device.empty() ? "build" : "run",
              instance == nullptr || std::ranges::any_of(config_.cases, holds_it)
                  ? failure.case_name
                  : instance->file.native() + failure.case_name.substr(instance->file_name.size())};
    words_.insert(words_.end(), flags_.begin(), flags_.end());
  }

  // With no failure in the history, the two ends show which lane and test are meant. Returns a report if none is.
  std::optional<BisectReport> look_for_a_failure(const std::string& good) {
    flags_ = flags_of(request_.selection);
    words_ = {"run", request_.wanted};
    words_.insert(words_.end(), flags_.begin(), flags_.end());
    BisectReport report{range_from(good, request_.wanted), {Kind::not_reproduced}};
    observer_.remark(fmt::format("The history has no such failure, so {:.12} and {:.12} run first.", good, bad_));
    const CommitRun before = runner_.run(good, words_);
    const auto newness = [&](const Result& result) {
      const Result* old = result_in_lane_of(result, before.results);
      return std::tuple(is_any_failure(result.status), old != nullptr && !is_any_failure(old->status),
                        result.cause != Cause::build, result.status != Status::xfail);
    };
    for (unsigned& tries = report.finding.after.tries; tries < tries_to_reproduce(request_.most_tries); ++tries) {
      const CommitRun after = runner_.run(bad_, words_);
      if (const auto best = std::ranges::max_element(after.results, {}, newness);
          best != after.results.end() && is_any_failure(best->status)) {
        seek(*best);
        return std::nullopt;
      }
      if (std::ranges::none_of(after.results, is_right, &Result::status)) {
        const auto skip = std::ranges::find(after.results, Status::skip, &Result::status);
        const auto error = std::ranges::find(after.results, Status::error, &Result::status);
        if (!after.is_refused && skip == after.results.end())
          throw HostError(fmt::format("{} gets no verdict\n{}", request_.wanted,
                                      error == after.results.end() ? after.complaint : error->detail));
        report.finding = {Kind::untestable, {bad_}};
        report.commits = {report.range.bad};
        report.evidence = after.is_refused ? after.complaint : skip->detail;
        break;
      }
      if (tries == 0) observer_.remark("Nothing fails at the bad commit, so it runs again, in case that was luck.");
    }
    return report;
  }

  BisectRange range_from(const std::string& good, const std::string& case_name) const {
    return {case_name, named(good), named(bad_), repository_.commits_between(good, bad_).size(), flags_};
  }

  CommitVerdict try_once(const std::string& commit) {
    const NamedCommit name = named(commit);
    observer_.started(name, progress_);
    const Clock::time_point started = Clock::now();
    const CommitRun run = runner_.run(commit, words_);
    if (const Result* result = result_in_lane_of(failure_, run.results)) latest_ = *result;
    packages_ = run.packages;
    CommitVerdict verdict = judge_commit(run, failure_);
    if (verdict.answer == CommitAnswer::fail && failure_.cause == Cause::build && commit != bad_ && build_failure_ &&
        !is_same_build_failure(verdict.detail, *build_failure_))
      verdict.answer = CommitAnswer::untestable;
    observer_.ended(name, verdict, Clock::now() - started);
    return verdict;
  }

  // An error counts against a commit only if it comes back, while the good commit has none.
  CommitVerdict try_on_a_sound_machine(const std::string& commit) {
    if (CommitVerdict verdict = try_once(commit); !verdict.is_machines_fault) return verdict;
    CommitVerdict control = try_once(good_);
    if (control.is_machines_fault)
      throw HostError(
          fmt::format("{} gets no verdict even at the good commit; once that is mended, the same command "
                      "goes on from here\n{}",
                      failure_.case_name, control.detail));
    return commit == good_ ? control : try_once(commit);
  }

  // The search asks the same questions again after a stop, and the journal answers them.
  CommitAnswer answer_for(const std::string& commit) {
    std::vector<CommitVerdict>& verdicts = journal_[commit];
    const std::size_t number = asked_[commit]++;
    if (number == verdicts.size()) {
      verdicts.push_back(try_on_a_sound_machine(commit));
      cache_.write(journal_keys_.back(), archived(journal_));
    }
    if (commit == bad_ && verdicts[number].answer == CommitAnswer::fail) build_failure_ = verdicts[number].detail;
    return verdicts[number].answer;
  }

  // Tries the good commit. Earlier tries count only if it does as it did then, in the same surroundings.
  void open_journal() {
    progress_ = {};
    const CommitVerdict first = try_on_a_sound_machine(good_);
    Hasher key;
    key.add("bisect journal 1").add(repository_.top().native()).add(good_).add(bad_).add(words_);
    key.add(runner_.lent_files()).add(name_of(failure_.cause)).add(static_cast<unsigned>(first.answer));
    for (const auto& [what, value] : surroundings_of(latest_)) key.add(what).add(value);
    for (const auto& [name, version] : packages_) key.add(name).add(version);
    journal_keys_.push_back(key.digest());
    const auto kept = cache_.read(key.digest());
    journal_ = kept ? unarchived<Journal>(*kept) : Journal{{good_, {first}}};
    asked_.clear();
    std::size_t tries = 0;
    for (const auto& [commit, verdicts] : journal_) tries += verdicts.size();
    if (kept) observer_.remark(fmt::format("Going on from the {} tries of an earlier bisection.", tries));
  }

  std::string detail_at(const std::string& commit, CommitAnswer answer) {
    const auto found = std::ranges::find(journal_[commit], answer, &CommitVerdict::answer);
    return found == journal_[commit].end() ? "" : found->detail;
  }

  // A failure of another kind may have come and gone before the one that is sought. If that leaves no commit, the
  // failure has only changed its looks.
  BisectFinding search(const std::vector<Commit>& commits) {
    const SearchOptions options{request_.most_tries, [&](const SearchProgress& progress) { progress_ = progress; }};
    const auto is_sought = [&](const std::string& commit) {
      return common_pattern(failure_pattern(detail_at(commit, CommitAnswer::fail)),
                            failure_pattern(detail_at(bad_, CommitAnswer::fail)));
    };
    BisectFinding any = find_first_bad(good_, commits, std::bind_front(&Bisection::answer_for, this), options);
    if (any.kind != Kind::commit || failure_.cause == Cause::build || is_sought(any.commits[0])) return any;
    observer_.remark("That commit fails in another way than the bad one, so such commits are now passed over.");
    asked_.clear();
    const auto answer_if_sought = [&](const std::string& commit) {
      const CommitAnswer answer = answer_for(commit);
      return answer == CommitAnswer::fail && !is_sought(commit) ? CommitAnswer::untestable : answer;
    };
    BisectFinding sought = find_first_bad(good_, commits, answer_if_sought, options);
    return sought.kind == Kind::commit ? sought : any;
  }

  // Returns why a failure at the good commit does not clear the others, or else an empty string.
  std::string doubt_about_good() {
    const Case* instance = case_of(failure_.id(), cases_);
    if (instance != nullptr && !instance->needs_build() && !runner_.installed_copy().empty())
      return fmt::format(
          "Python has a copy of {}, which is the same at every commit; install it with `pip install -e`.",
          runner_.installed_copy());
    const std::string& sought = stored_ ? stored_->first_bad.detail : failure_.detail;
    const auto is_alike = [&](const std::string& commit) {
      return common_pattern(failure_pattern(detail_at(commit, CommitAnswer::fail)), failure_pattern(sought));
    };
    if (sought.empty() || failure_.cause == Cause::build || is_alike(good_)) return "";
    // A commit that did pass may well fail in its own way now, if the clone lacks nothing.
    const bool has_passed = stored_ && stored_->last_good && stored_->last_good->revision == good_;
    if (has_passed && (answer_for(bad_) != CommitAnswer::fail || is_alike(bad_))) return "";
    return "It fails, but not in the way that is sought. It may need files that it lacks or that git does not track.";
  }

  BisectReport search_from(const std::string& good) {
    good_ = good;
    BisectReport report{range_from(good, failure_.case_name)};
    observer_.range(report.range);
    open_journal();
    report.knows_last_good = stored_ && stored_->last_good;
    if (report.knows_last_good) {
      report.changes = what_else_changed(*stored_->last_good, latest_);
      for (const auto& [field, before, now] : changed_packages(stored_->packages[stored_->last_good->run], packages_))
        report.changes.push_back({std::string(field), before, now});
    }

    report.finding = search(repository_.commits_between(good, bad_));
    const bool is_hidden = report.finding.kind == Kind::untestable || report.finding.kind == Kind::range;
    const Words& found = report.finding.commits;
    report.evidence =
        detail_at(found.empty() ? good : found[0], is_hidden ? CommitAnswer::untestable : CommitAnswer::fail);
    if (const std::string doubt = report.finding.kind == Kind::no_commit ? doubt_about_good() : ""; !doubt.empty()) {
      report.finding = {Kind::untestable, {good}};
      report.evidence.insert(0, doubt + "\n");
    }
    for (const std::string& commit : found) report.commits.push_back(named(commit));
    return report;
  }

  const BisectRequest& request_;
  const Config& config_;
  const BisectObserver& observer_;
  const Cache cache_;
  const std::vector<Case> cases_ = cases_for(request_, config_);
  const Repository repository_{cases_[0].folder()};
  std::optional<StoredRange> stored_ = range_in_history(request_, config_, cases_);
  const CommitRunner runner_{repository_, config_, cases_, cache_};

  std::string good_;
  std::string bad_;
  Result failure_;
  std::optional<std::string> build_failure_;  // the compiler's messages, once they are known
  Words flags_;
  Words words_;

  Result latest_;
  Packages packages_;
  SearchProgress progress_;
  std::vector<Digest> journal_keys_;
  Journal journal_;
  std::map<std::string, std::size_t> asked_;
};

}  // namespace

BisectReport bisect(const BisectRequest& request, const Config& config, const BisectObserver& observer) {
  return Bisection(request, config, observer).run();
}

}  // namespace warpcheck
