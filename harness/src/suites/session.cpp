#include "suites/session.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "suites/judge.hpp"
#include "support/interrupt.hpp"
#include "support/utf8.hpp"

namespace warpcheck {

Session::Session(const ProgramLane& lane, TestChoice choice, const Sanitizer* sanitizer, Listener listener)
    : lane(lane),
      choice(std::move(choice)),
      sanitizer(sanitizer),
      stage(lane, sanitizer),
      listener_(std::move(listener)) {}

const Finished& Session::run(Command command, const Feed& feed) {
  takes_log_ = feed.takes_log;
  if (feed.takes_log) command.environment["CUDA_LOG_FILE"] = pipe();
  if (blocks_launches) command.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  // Starting and collecting may take much longer than any one test.
  idle_ = TimeLimit(Seconds(feed.hides_starts ? timeout() : std::max(timeout(), std::min(10 * timeout(), 1500.0))));
  const auto read = [&](std::string_view news, std::string_view output) {
    if (!feed.takes_output) printed_ = output;
    hear(news, feed);
    heard_bytes_ = printed_.size();
  };
  const Follower follower{pipe(), feed.takes_output, read, [&] { return is_overdue(feed); }};
  // One stream shows a failure best, but `stdout` and a list of tests are about the standard output alone.
  const bool merges = feed.progress != nullptr && !lane.program().checks_stdout();
  process_ = stage.run(command, {.timeout = idle_.limit(),
                                 .errors = merges ? Capture::Errors::merged : Capture::Errors::separate,
                                 .follower = feed.progress != nullptr ? &follower : nullptr});
  if (feed.takes_output) process_.output = std::move(taken_output_);
  process_.truncated |= is_cut_;
  printed_ = process_.output;
  if (feed.progress == nullptr) outside_.read_file(stage.driver_log());
  return process_;
}

void Session::hear(std::string_view news, const Feed& feed) {
  static const RE2 log_line(R"(((?:\[[\w:.]+\])*\[CUDA\]\[\w\] .*)\n)", RE2::Latin1);
  for (re2::StringPiece line; feed.takes_log && RE2::PartialMatch(news, log_line, &line);) {
    const std::size_t at = line.data() - news.data();
    feed.progress->read(news.substr(0, at));
    log_of(running_.empty() ? "" : running_.begin()->first).read_line(news.substr(at, line.size()));
    news.remove_prefix(at + line.size() + 1);
  }
  feed.progress->read(news);
}

void Session::read_gauge() {
  if (crowd.gauge == nullptr || running_.empty() || Clock::now() < gauge_read_ + TimeLimit::interval / 2) return;
  gauge_read_ = Clock::now();
  const double share = crowd.gauge->taken() / static_cast<double>(std::max(running_.size(), workers));
  for (auto& [test, running] : running_) running.gpu_share = std::max(running.gpu_share, share);
}

void Session::note_crowd(const std::vector<std::string>& prerequisites, const Running* running,
                         Attempt& attempt) const {
  if (running != nullptr) {
    attempt.neighbours = running->neighbours;
    attempt.gpu_share = running->gpu_share;
  }
  if (attempt.neighbours.empty() && workers > 1) attempt.neighbours = {"the framework's other workers"};
  // Whatever the gauge has seen, the test needs more than a worker's part.
  if (workers > 1 && attempt.shortage == Shortage::gpu_memory) attempt.gpu_share = 1 / static_cast<double>(workers - 1);
  for (const std::string& name : prerequisites) {
    const auto earlier = tests.find(name);
    if (earlier == tests.end() || earlier->second.attempt.shortage == Shortage::none) continue;
    attempt.shortage = std::max(attempt.shortage, earlier->second.attempt.shortage);
    if (attempt.neighbours.empty()) attempt.neighbours = earlier->second.attempt.neighbours;
  }
}

bool Session::is_overdue(const Feed& feed) {
  read_gauge();
  if (running_.empty()) return idle_.has_expired();
  for (auto& [test, running] : running_) {
    if (feed.limits_tests && running.time_limit.has_expired()) overdue_ = test;
  }
  return !overdue_.empty();
}

void Session::print(std::string_view text) {
  is_cut_ |= taken_output_.size() > largest_output;
  if (!is_cut_) printed_ = taken_output_ += text;
  heard_bytes_ = printed_.size();
}

void Session::start(const std::string& test) {
  // A framework's next try gets the whole timeout again, and adds to the log.
  const TimeLimit time_limit{Seconds(timeout())};
  const auto [own, is_new] = running_.try_emplace(test, Running{time_limit, Clock::now(), heard_bytes_});
  own->second.time_limit = time_limit;
  constexpr std::size_t most_neighbours = 20;
  for (auto& [name, other] : running_) {
    if (!is_new || name == test) continue;
    if (other.neighbours.size() < most_neighbours) other.neighbours.push_back(test);
    if (own->second.neighbours.size() < most_neighbours) own->second.neighbours.push_back(name);
  }
}

std::string_view Session::output_of(const std::string& test) const {
  return is_running(test) ? printed_.substr(std::min(running_.at(test).first_byte, printed_.size())) : "";
}

DriverLog& Session::log_of(const std::string& test) { return is_running(test) ? running_.at(test).log : outside_; }

void Session::fail_outside_tests(const Verdict& verdict) {
  if (verdict.passed() || !outside_failure.passed()) return;
  outside_failure = verdict;
  if (listener_) listener_("", {Attempt::of(verdict)});
}

void Session::note_fault(const std::string& test, const std::string& process) {
  if (spoiled_processes_.empty()) {
    first_to_fault = test;
    for (const auto& earlier : tests) {
      if (takes_log_ && earlier.first != test) suspects.insert(earlier.first);
    }
  }
  spoiled_processes_.insert(process);
}

void Session::end(TestEnd end) {
  // The signal that stops the run may have reached the test too.
  if (stop_requested()) throw Interrupted();
  // The empty name stands for the case.
  const std::string test = end.test.empty() ? "(unnamed)" : valid_utf8(end.test);
  Verdict verdict = std::move(end.verdict);
  has_failures_ |= is_unexpected_failure(verdict.status) || verdict.status == Status::error;
  const Verdict printing = judge_never_prints(lane.program(), {end.output}, end.output.size() > largest_output);
  if (verdict.passed() && !printing.passed()) verdict = printing;
  const std::string_view printed = end.has_all_output ? "" : output_of(end.test);
  auto running = running_.extract(end.test);
  if (running) {
    if (end.duration_ms == 0) end.duration_ms = 1000 * Seconds(Clock::now() - running.mapped().since).count();
    if (!end.has_own_process) end.log = std::move(running.mapped().log);
  }
  idle_ = TimeLimit(idle_.limit());
  lane.note_loaded(end.log.loaded);
  lane.note_loaded(std::exchange(outside_.loaded, {}));
  uses_driver_ |= !end.log.drivers.empty() || !outside_.drivers.empty();
  verdict = with_driver_log(std::move(verdict), end.log, lane, test, end.may_fault);

  // Such a test gets no verdict here, and so runs again in the next session.
  const bool is_refused = lane.waits_out(was_refused_a_context(verdict));
  must_start_over |= is_refused;
  // A fault in the set-up of the first tests is theirs, unless all tests share that set-up, as they do pytest's
  // imports.
  if (!end.has_own_process && outside_.has_kernel_fault() && (!takes_log_ || !tests.empty()))
    note_fault("", end.process);
  if (is_refused || victims_.contains(test) ||
      (spoiled_processes_.contains(end.process) && (!verdict.passed() || end.log.has_kernel_fault()))) {
    victims_.insert(test);
    return;
  }
  if (!end.has_own_process && end.log.has_kernel_fault()) note_fault(test, end.process);

  // An earlier test of the process may be holding the memory, which only a new process can tell.
  if (verdict.status == Status::error && was_refused_memory(verdict)) {
    is_gpu_full_ |= tests.empty() || end.has_own_process;
    if (!is_gpu_full_) verdict = Verdict::failed(Cause::cuda_error, verdict.detail, verdict.symptoms);
  }

  Attempt attempt = Attempt::of(verdict);
  // A test that passes after the very refusals that it has had alone provokes them itself.
  const bool is_as_before = verdict.passed() && !verdict.detail.empty() && crowd.past != nullptr &&
                            crowd.past->of(test).detail == verdict.detail;
  if (!is_as_before) {
    attempt.shortage =
        shortage_in(verdict, end.log, verdict.passed() ? "" : end.own_words.value_or(verdict.detail + end.output));
  }
  note_crowd(end.prerequisites, running ? &running.mapped() : nullptr, attempt);
  if (end.duration_ms > 0) attempt.duration_ms = end.duration_ms;
  attempt.time_ms = end.time_ms;
  attempt.retries = end.retries;
  if (!attempt.passed()) attempt.output = kept_output(end.output.append(printed));
  TestOutcome& outcome = tests[test];
  // The framework may forgive a failure on a retry, but it knows nothing of a lost kernel.
  if (end.retries > 0 && !outcome.attempt.has(Cause::cuda_error)) outcome.attempt = {};
  outcome.attempt.append(std::move(attempt));
  outcome.sanitized = std::move(end.sanitized);
  outcome.is_final = end.is_last_word && (sanitizer == nullptr || outcome.sanitized);
  if (!listener_) return;
  // A kernel's fault shows at the process's next call, so a run that is stopped must not keep its last pass.
  if (!unconfirmed_pass_.empty()) listener_(unconfirmed_pass_, tests.at(unconfirmed_pass_));
  unconfirmed_pass_ = takes_log_ && uses_driver_ && outcome.attempt.passed() && !outcome.is_final ? test : "";
  if (unconfirmed_pass_.empty()) listener_(test, outcome);
}

// Lays the process's end on the test that it cut short. If there is none, returns the verdict on that end.
Verdict Session::end_running_test() {
  const bool is_in_a_test = process_.timed_out ? !overdue_.empty() : running_.size() == 1;
  was_cut_short |= is_in_a_test;
  Verdict verdict = judge_end(lane.program(), process_, is_in_a_test ? timeout() : idle_.limit().count());
  if (!is_in_a_test) return verdict.passed() ? complaint : verdict;
  const std::string test = process_.timed_out ? overdue_ : running_.begin()->first;
  if (verdict.passed())
    verdict = Verdict::failed(Cause::crash, fmt::format("the program {} during this test", process_.exit.text()));
  verdict.detail += excerpt("output", output_of(test));
  explains_exit_code = true;
  end({.test = test, .verdict = std::move(verdict)});
  return Verdict::pass();
}

void Session::conclude() {
  lane.note_loaded(outside_.loaded);
  Verdict verdict = end_running_test();
  if (verdict.passed() && !explains_exit_code && outside_failure.passed())
    verdict = judge_exit_code(lane.program(), process_.exit);
  // What a process does after its context has broken says nothing new.
  if (!spoiled_processes_.empty() && (verdict.cause == Cause::crash || verdict.cause == Cause::timeout))
    verdict = Verdict::pass();
  fail_outside_tests(judge_never_prints(lane.program(), {process_.output, process_.errors}, process_.truncated));

  // The watcher names the GPU only as the process ends, and that holds for each test in it.
  const Verdict elsewhere = judge_hardware(outside_, lane);
  for (auto& [test, outcome] : tests) {
    if (elsewhere.status == Status::error && !outcome.is_final) outcome.attempt.verdicts = {elsewhere};
  }
  const bool is_explained = !first_to_fault.empty();
  if (!is_explained && takes_log_ && outside_.has_kernel_fault()) note_fault("", "");
  if (is_explained) outside_.calls.clear();
  verdict = with_driver_log(std::move(verdict), outside_, lane);
  if (was_refused_a_context(verdict) && std::ranges::none_of(tests, [](const auto& t) { return t.second.is_final; }) &&
      lane.waits_out(true)) {
    tests.clear();
    must_start_over = true;
  }
  rest = attempt_outside_tests(std::move(verdict));
}

Attempt Session::attempt_outside_tests(Verdict verdict) const {
  Attempt attempt = Attempt::of(std::move(verdict));
  if (attempt.passed()) return attempt;
  attempt.shortage = shortage_in(attempt.verdicts[0], outside_, process_.output);
  note_crowd({}, nullptr, attempt);
  attempt.verdicts[0].detail += printed_by(process_);
  attempt.output = kept_output(process_.output + process_.errors);
  return attempt;
}

void for_each_line(std::string& pending, std::string_view text, const std::function<void(std::string_view)>& use) {
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    use(pending.append(text.substr(0, end)));
    pending.clear();
  }
  if (pending.size() <= largest_output) pending += text;
}

}  // namespace warpcheck
