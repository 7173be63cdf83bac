#include "hunt/bug_list.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {
namespace {

std::set<std::string> family_of(const Finding& finding) { return shape_of(finding.kernel.family, finding.cause); }

}  // namespace

BugList::BugList(const std::vector<Case>& cases, const std::vector<Result>& lanes, fs::path folder)
    : folder_(std::move(folder)) {
  const std::vector<std::string> no_libraries;
  for (const Case& instance : cases) {
    const auto is_expected = [&](const KnownFailure& known) {
      return std::ranges::any_of(lanes, [&](const Result& lane) { return holds(known.when, {lane, no_libraries}); });
    };
    if (!instance.known.empty() && std::ranges::none_of(instance.known, is_expected)) continue;
    for (const std::string& tag : instance.tags) {
      if (!tag.starts_with(shape_tag)) continue;
      const std::vector<std::string> ideas = split(tag.substr(shape_tag.size()), '+');
      if (!ideas.empty()) bugs_.push_back({{ideas.begin(), ideas.end()}, instance.file_name});
    }
  }
}

Bug* BugList::explaining(const std::set<std::string>& shape, bool (*is_fit)(const Bug&)) {
  const auto is_crash = [](const std::set<std::string>& ideas) {
    return ideas.contains(std::string(name_of(Cause::build)));
  };
  // Most bugs of tensor kernels share an instruction, so a part of a shape says little there.
  const auto explains = [&](const Bug& bug) {
    if (shape.contains("tensor")) return shape == bug.shape;
    return std::ranges::includes(shape, bug.shape) && is_crash(shape) == is_crash(bug.shape);
  };
  Bug* best = nullptr;
  for (Bug& bug : bugs_) {
    if (is_fit(bug) && explains(bug) && (best == nullptr || bug.shape.size() > best->shape.size())) best = &bug;
  }
  return best;
}

bool BugList::count_if_familiar(const std::set<std::string>& shape) {
  const std::lock_guard lock(mutex_);
  Bug* bug = explaining(shape, [](const Bug& other) { return other.shrunk >= 3; });
  if (bug != nullptr) ++bug->failures;
  return bug != nullptr;
}

bool BugList::count(const std::set<std::string>& shape) {
  const std::lock_guard lock(mutex_);
  Bug* bug = explaining(shape, [](const Bug& other) { return other.is_confirmed(); });
  if (bug == nullptr) {
    const auto same = std::ranges::find(bugs_, shape, &Bug::shape);
    bug = same != bugs_.end() ? &*same : &bugs_.emplace_back(Bug{shape});
  }
  ++bug->failures;
  ++bug->shrunk;
  return !bug->is_confirmed();
}

fs::path BugList::add(Finding finding) {
  const std::lock_guard lock(mutex_);
  const std::set<std::string> shape = shape_of(finding.kernel.shape, finding.cause);
  Bug& bug = *std::ranges::find(bugs_, shape, &Bug::shape);
  if (bug.is_confirmed()) return {};
  bug.finding = std::move(finding);
  if (!bug.is_confirmed()) return {};
  const auto kin = std::ranges::find_if(bugs_, [&](const Bug& other) {
    return !other.file.empty() && other.variant_of.empty() && family_of(*other.finding) == family_of(*bug.finding);
  });
  if (kin != bugs_.end()) bug.variant_of = kin->file;
  const std::string stem = replace_all(bug.finding->shape, "+", "_");
  bug.file = folder_ / (stem + ".yaml");
  for (int n = 2; fs::exists(bug.file); ++n) bug.file = folder_ / (stem + "-" + std::to_string(n) + ".yaml");
  publish_file(bug.file, bug.finding->yaml);
  return bug.file;
}

std::vector<Bug> BugList::met() const {
  const std::lock_guard lock(mutex_);
  std::vector<Bug> met;
  std::ranges::copy_if(bugs_, std::back_inserter(met), [](const Bug& bug) {
    return !bug.known_as.empty() ? bug.failures > 0 : bug.finding.has_value();
  });
  return met;
}

}  // namespace warpcheck
