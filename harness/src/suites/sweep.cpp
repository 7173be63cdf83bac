#include "suites/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "suites/judge.hpp"
#include "support/errors.hpp"
#include "support/utf8.hpp"

namespace warpcheck {
namespace {

// A program that hangs in its set-up would otherwise cost a timeout for each of its tests.
constexpr int most_hangs_between_tests = 3;

class Sweep {
 public:
  Sweep(const ProgramLane& lane, Framework& framework, const std::optional<std::vector<std::string>>& listed,
        const Crowd& crowd, const Sanitizer* sanitizer, const Session::Listener& listener)
      : lane_(lane),
        framework_(framework),
        lists_first_(listed),
        crowd_(crowd),
        sanitizer_(sanitizer),
        listener_(listener) {
    if (listed) learn(*listed);
  }

  void run(const TestChoice& choice) {
    if (lists_first_) require_matches(choice);
    for (groups_ = {choice}; !groups_.empty();) {
      TestChoice group = std::move(groups_.front());
      groups_.pop_front();
      group.except.insert(ended_.begin(), ended_.end());
      if (!lists_first_ || !left_of(group).empty()) run_group(group);
    }
    for (const auto& [fault, suspects] : untraced_) {
      if (std::ranges::none_of(suspects, [&](const std::string& test) { return traced_.contains(test); }))
        blame_the_case(fault);
    }
    if (!rest_ && listed_.empty())
      blame_the_case(
          {Attempt::of(Verdict::failed(Cause::stdout_text, "the program reports no test" + printed_by(printed_)))});
    if (!rest_ && !lists_first_) require_matches(choice);
    if (!rest_ && choice.globs.empty() && !choice.only)
      blame_the_case({Attempt::of(judge_stdout(lane_.program(), printed_))});
    if (!rest_) return;
    rest_->is_final = true;
    listener_("", *rest_);
  }

 private:
  void learn(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (is_listed_.insert(valid_utf8(name)).second) listed_.push_back(valid_utf8(name));
    }
  }

  void require_matches(const TestChoice& choice) const {
    const std::string glob = lane_.program().may_lack_chosen_tests || choice.globs.empty()
                                 ? ""
                                 : first_unmatched(lane_.program().globs_by_name, listed_);
    if (!glob.empty())
      throw LateInputError(
          fmt::format("{} has no test '{}'{}", lane_.instance.name, glob, did_you_mean(glob, listed_)));
  }

  std::vector<std::string> left_of(const TestChoice& group) const {
    std::vector<std::string> left;
    std::ranges::copy_if(listed_, std::back_inserter(left),
                         [&](const std::string& test) { return group.wants(test) && !ended_.contains(test); });
    return left;
  }

  void run_session(Session& session) {
    if (std::vector<std::string> left = left_of(session.choice); lists_first_ && left.size() < listed_.size())
      session.chosen = std::move(left);
    session.crowd = crowd_;
    framework_.run(session);
    session.conclude();
  }

  void run_group(const TestChoice& group) {
    Session session(lane_, group, sanitizer_, listener_);
    run_session(session);
    const bool was_blind = listed_.empty();
    learn(session.listed);
    blame_the_case({session.attempt_outside_tests(session.outside_failure)});
    most_listed_ = std::max(most_listed_, session.listed.size());
    if (!session.suspects.empty() && sanitizer_ == nullptr) trace_late_fault(session);
    // Nothing has waited for the kernels of the tests before a crash, so they pass only in a process that ends well.
    const std::set<std::string> unwaited =
        session.has_unwaited_kernels() ? withdraw_passes(session) : std::set<std::string>();
    const std::size_t ended_before = ended_.size();
    if (sanitizer_ != nullptr && !share_out_findings(session)) return;
    keep(session);
    const bool has_advanced =
        ended_.size() > ended_before || (session.has_withheld_tests && was_blind && !listed_.empty());
    if (session.must_start_over || !unwaited.empty()) {
      groups_.push_front(group);
      if (!unwaited.empty()) groups_.push_front({.only = unwaited});
      return;
    }

    const std::vector<std::string> left = left_of(group);
    const Cause cause = session.rest.verdict().cause;
    hangs_ = has_advanced ? 0 : hangs_;
    hangs_ += cause == Cause::timeout ? 1 : 0;
    if (lists_first_ && !lane_.program().cmake && !left.empty() && (cause == Cause::crash || cause == Cause::timeout) &&
        hangs_ <= most_hangs_between_tests)
      return trace_stop(session, left, has_advanced);

    blame_the_case({session.rest});
    if (cause == Cause::timeout && !has_advanced) groups_.clear();
    // A command that starts pytest twice has listed only the first one's tests.
    const bool may_have_more =
        !lists_first_ && session.was_cut_short && (!group.only || !std::ranges::includes(ended_, *group.only));
    // What a whole and sound run has left out of an inexact list was no test.
    if (!framework_.list_is_exact() && !session.chosen && !session.has_failures()) return;
    // Each start ends a test, so there can be more starts than tests only if their names change.
    if (!lists_first_ && ++starts_ > most_listed_ && !left.empty())
      return blame_the_case({Attempt::of(Verdict::unknown(Cause::host, "the tests have other names at each start"))});
    if (has_advanced && framework_.can_choose() && (!left.empty() || may_have_more)) {
      groups_.push_front(group);
    } else if (!left.empty() && !rest_ && (framework_.list_is_exact() || !session.tests.empty())) {
      blame_the_case({session.attempt_outside_tests(
          Verdict::failed(Cause::stdout_text, fmt::format("the program lists {}, but did not run it", left[0])))});
    }
  }

  void keep(Session& session) {
    if (lane_.program().checks_stdout()) printed_.output += session.process().output;
    if (session.tests.empty()) printed_.errors = session.process().output + session.process().errors;
    for (auto& [test, outcome] : session.tests) {
      ended_.insert(test);
      if (outcome.sanitized && outcome.sanitized->kind == SanitizerReport::Kind::findings) traced_.insert(test);
      if (!std::exchange(outcome.is_final, true)) listener_(test, outcome);
    }
  }

  // A kernel may fault long after its launch. If each launch waits for its kernel, the fault shows in its own test.
  void trace_late_fault(Session& session) {
    TestChoice earlier{.only = session.suspects};
    earlier.only->insert(session.first_to_fault);
    Session again(lane_, earlier);
    again.blocks_launches = true;
    run_session(again);
    const std::string& culprit = again.first_to_fault;
    if (!session.suspects.contains(culprit) || !again.tests.contains(culprit)) return;
    session.tests.at(culprit).attempt.append(again.tests.at(culprit).attempt);
    // This fault may have hidden that of a later test.
    again.suspects.insert(culprit);
    withdraw_passes(session, again.suspects);
    session.tests.erase(session.first_to_fault);
    if (session.first_to_fault.empty()) session.rest = Attempt::of(Verdict::pass());
  }

  // Has the tests that passed, apart from the `sound` ones, run again, and returns their names.
  static std::set<std::string> withdraw_passes(Session& session, const std::set<std::string>& sound = {}) {
    std::set<std::string> names;
    for (const auto& [test, outcome] : session.tests) {
      if (outcome.attempt.passed() && !sound.contains(test)) names.insert(test);
    }
    for (const std::string& test : names) session.tests.erase(test);
    return names;
  }

  // The process stopped while it said that no test was running, as in the set-up of a group of tests. It was most
  // likely busy with the next.
  void trace_stop(Session& session, const std::vector<std::string>& left, bool has_advanced) {
    if (left.size() > 1 || has_advanced) {
      const bool is_the_next = has_advanced && framework_.list_is_exact();
      untraced_.push_back({{session.rest}, is_the_next ? std::vector{left[0]} : left});
      return split(left, has_advanced ? 1 : left.size() / 2);
    }
    session.tests = {{left[0], {session.rest}}};
    traced_.insert(left[0]);
    keep(session);
  }

  // The sanitizer writes one log for all of a process's tests, so only smaller groups can tell whose a finding is.
  // Returns false if the session's tests are to run again for that.
  bool share_out_findings(Session& session) {
    if (std::ranges::any_of(session.tests, [](const auto& test) { return test.second.sanitized.has_value(); }))
      return true;
    SanitizerReport report = sanitizer_report(session.stage.sanitizer_log(), "");
    if (report.kind == SanitizerReport::Kind::findings && session.tests.size() != 1) {
      std::vector<std::string> tests;
      for (const auto& test : session.tests) tests.push_back(test.first);
      untraced_.push_back({{Attempt::of(Verdict::pass()), report}, tests});
      report = {SanitizerReport::Kind::clean};
      if (framework_.can_choose() && !session.tests.empty()) {
        const auto others =
            std::ranges::partition(tests, [&](const auto& test) { return test == session.first_to_fault; });
        if (left_of(session.choice).size() > tests.size()) groups_.push_front(session.choice);
        split(tests, others.size() < tests.size() ? 1 : tests.size() / 2);
        return false;
      }
    }
    for (auto& [test, outcome] : session.tests) outcome.sanitized = report;
    return true;
  }

  void split(const std::vector<std::string>& tests, std::size_t first) {
    if (first < tests.size()) groups_.push_front({.only = std::set(tests.begin() + first, tests.end())});
    groups_.push_front({.only = std::set(tests.begin(), tests.begin() + first)});
  }

  void blame_the_case(const TestOutcome& fault) {
    if (fault.attempt.passed() && !fault.sanitized) return;
    if (!rest_) rest_.emplace();
    rest_->attempt.append(fault.attempt);
    if (fault.sanitized) rest_->sanitized = fault.sanitized;
    listener_("", *rest_);
  }

  const ProgramLane& lane_;
  Framework& framework_;
  bool lists_first_;
  const Crowd& crowd_;
  const Sanitizer* sanitizer_;
  const Session::Listener& listener_;

  std::vector<std::string> listed_;
  std::set<std::string> is_listed_;
  std::deque<TestChoice> groups_;  // each still needs a session
  std::set<std::string> ended_;
  // Each of these faults stays with the case, unless it is traced to one of the tests beside it.
  std::vector<std::pair<TestOutcome, std::vector<std::string>>> untraced_;
  std::set<std::string> traced_;
  std::size_t most_listed_ = 0;  // by one session
  std::size_t starts_ = 0;
  std::optional<TestOutcome> rest_;
  Finished printed_;
  int hangs_ = 0;
};

}  // namespace

void sweep(const ProgramLane& lane, Framework& framework, const std::optional<std::vector<std::string>>& listed,
           const TestChoice& choice, const Crowd& crowd, const Sanitizer* sanitizer,
           const Session::Listener& listener) {
  Sweep(lane, framework, listed, crowd, sanitizer, listener).run(choice);
}

}  // namespace warpcheck
