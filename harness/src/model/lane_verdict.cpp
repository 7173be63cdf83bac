#include "model/lane_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "model/failure_pattern.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

enum class Rank { device_lost, failure, error, known_failure, skip, built, pass };

// A later attempt had a fresh process, and a sanitizer names the source line, so their verdicts tell the most.
std::vector<const Verdict*> most_telling_first(std::span<const VerdictList> attempts) {
  std::vector<const Verdict*> all;
  for (const VerdictList& attempt : std::views::reverse(attempts)) {
    for (const Verdict& verdict : attempt) all.push_back(&verdict);
  }
  std::ranges::stable_partition(all, [](const Verdict* verdict) { return verdict->cause == Cause::sanitizer; });
  return all;
}

// Adds each other kind of failure or error to the detail, so that none is forgotten.
Verdict with_the_rest(Verdict chief, const std::vector<const Verdict*>& all) {
  std::set<Cause> told{chief.cause};
  for (const Verdict* other : all) {
    if (chief.symptoms.changed_inputs.empty()) chief.symptoms.changed_inputs = other->symptoms.changed_inputs;
    if (chief.passed() && chief.detail.empty()) chief.detail = other->detail;
    if ((!is_unexpected_failure(other->status) && other->status != Status::error) || !told.insert(other->cause).second)
      continue;
    const char* lead = chief.cause == Cause::sanitizer ? "without the sanitizer," : "also";
    chief.detail += is_unexpected_failure(other->status)
                        ? fmt::format("\n{} {}: {}", lead, name_of(other->cause), other->detail)
                        : fmt::format("\n{}", first_line(other->detail));
  }
  return chief;
}

Verdict as_known(Status status, const KnownFailure& entry, const Verdict& verdict) {
  return {status, entry.cause, std::string(trim(fmt::format("known: {}\n{}", trim(entry.why), verdict.detail))),
          verdict.symptoms};
}

}  // namespace

Verdict fold_verdicts(std::span<const VerdictList> attempts, std::span<const KnownFailure> known) {
  const auto entry_for = [&](const Verdict& failure) {
    return std::ranges::find_if(
        known, [&](const KnownFailure& entry) { return entry.cause == failure.cause && entry.message.empty(); });
  };
  const auto rank = [&](const Verdict* verdict) {
    if (verdict->cause == Cause::device_lost) return Rank::device_lost;
    if (verdict->status == Status::xfail) return Rank::known_failure;
    if (is_unexpected_failure(verdict->status))
      return entry_for(*verdict) == known.end() ? Rank::failure : Rank::known_failure;
    if (verdict->status == Status::error) return Rank::error;
    return verdict->status == Status::skip ? Rank::skip : verdict->status == Status::built ? Rank::built : Rank::pass;
  };
  const std::vector<const Verdict*> all = most_telling_first(attempts);
  if (all.empty()) return Verdict::unknown(Cause::host, "nothing was checked");
  const Verdict* chief = std::ranges::min(all, {}, rank);
  Verdict verdict = with_the_rest(*chief, all);

  // An entry with a message covers all that a result has shown, since that is what `accept` has seen.
  std::string accepted_as;
  for (const KnownFailure& entry : known) {
    if (rank(chief) != Rank::failure || entry.cause != verdict.cause) continue;
    if (!fits_pattern(verdict.detail, entry.message)) {
      accepted_as = "\nit was accepted as another failure: " + entry.message;
    } else if (std::ranges::count(all, Status::error, &Verdict::status) == 0) {
      return as_known(Status::xfail, entry, verdict);
    }
  }
  verdict.detail += accepted_as;

  const VerdictList& last = attempts.back();
  if (rank(chief) == Rank::failure && !last.empty() && std::ranges::all_of(last, &Verdict::passed)) {
    verdict.status = Status::flaky;
    verdict.detail += "\nit passed in another process";
  }
  if (rank(chief) == Rank::known_failure && chief->status != Status::xfail)
    return as_known(Status::xfail, *entry_for(*chief), verdict);
  if (rank(chief) == Rank::pass && !known.empty()) return as_known(Status::xpass, known.front(), verdict);
  return verdict;
}

}  // namespace warpcheck
