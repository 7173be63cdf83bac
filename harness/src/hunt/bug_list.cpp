#include "hunt/bug_list.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

using Shape = std::set<std::string>;

bool is_crash(const Shape& shape) { return shape.contains(std::string(name_of(Cause::build))); }
bool is_tensor(const Shape& shape) { return shape.contains("tensor"); }

bool shows_beyond(const Evidence& failure, const Evidence& bug) {
  return std::ranges::any_of(bug, [&](const auto& entry) {
    return !entry.second && failure.contains(entry.first) && failure.at(entry.first);
  });
}

// The level at which a bug sets in varies with its surroundings, so levels count only where no toolkit is right.
bool are_alike(const Evidence& a, const Evidence& b) {
  std::size_t compared = 0;
  bool is_a_toolkit_right = false;
  bool do_levels_differ = false;
  for (const auto& [setting, shows] : a) {
    if (!b.contains(setting)) continue;
    ++compared;
    if (is_level(setting)) {
      do_levels_differ |= b.at(setting) != shows;
    } else {
      if (b.at(setting) != shows) return false;
      is_a_toolkit_right |= !shows;
    }
  }
  // Any two agree on the toolkit that is being hunted in.
  return compared > 1 && (is_a_toolkit_right || !do_levels_differ);
}

// A compiler rewrites these operations as one another, and adds and drops changes of width.
Shape essence_of(const Shape& shape) {
  static const std::map<std::string, std::string> rewritten{
      {"subtract", "add"}, {"negate", "add"}, {"not", "add"}, {"distance", "abs"}};
  Shape essence;
  for (const std::string& idea : shape) {
    if (idea != "widen" && idea != "narrow") essence.insert(rewritten.contains(idea) ? rewritten.at(idea) : idea);
  }
  return essence;
}

// A compiler that is wrong about one operation shows it through many of its neighbours, each with a shape of its own.
bool is_variant(const Bug& bug, const Bug& of) {
  static const Shape usual{"add",    "multiply", "logic", "compare", "select", "extreme",
                           "branch", "loop",     "build", "tensor",  "rounds", "guard"};
  if (is_crash(bug.shape) != is_crash(of.shape) || is_tensor(bug.shape) != is_tensor(of.shape)) return false;
  if (!are_alike(bug.evidence, of.evidence)) return false;
  const Shape own = essence_of(bug.shape);
  const Shape other = essence_of(of.shape);
  return own == other || std::ranges::any_of(own, [&](const std::string& idea) {
           return other.contains(idea) && !usual.contains(idea);
         });
}

// A fix ends every form of a bug, so the newest toolkit that has one is the best test.
std::string best_witness_for(const Evidence& evidence) {
  std::string best;
  for (const auto& [setting, shows] : evidence) {
    if (!shows && (best.empty() || is_level(best) || VersionLess()(best, setting))) best = setting;
  }
  return best;
}

}  // namespace

BugList::BugList(const std::vector<Case>& cases, const std::vector<Result>& lanes, const std::vector<Toolkit>& toolkits,
                 fs::path folder)
    : folder_(std::move(folder)) {
  const std::vector<std::string> no_libraries;
  for (const Case& instance : cases) {
    const auto is_expected = [&](const Result& lane) {
      return std::ranges::any_of(instance.known,
                                 [&](const KnownFailure& known) { return holds(known.when, {lane, no_libraries}); });
    };
    Evidence evidence;
    if (!instance.known.empty()) {
      const auto failing = std::ranges::find_if(lanes, is_expected);
      if (failing == lanes.end()) continue;
      for (Result lane = *failing; const Toolkit& toolkit : toolkits) {
        lane.toolkit_version = toolkit.version;
        evidence[toolkit.version] = is_expected(lane);
      }
    }
    for (const std::string& tag : instance.tags) {
      if (tag.starts_with(wrong_tag)) evidence.try_emplace(tag.substr(wrong_tag.size()), true);
      if (tag.starts_with(right_tag)) evidence.try_emplace(tag.substr(right_tag.size()), false);
    }
    for (const std::string& tag : instance.tags) {
      if (!tag.starts_with(shape_tag)) continue;
      const std::vector<std::string> ideas = split(tag.substr(shape_tag.size()), '+');
      if (!ideas.empty()) bugs_.push_back({{ideas.begin(), ideas.end()}, evidence, instance.file_name});
    }
  }
}

Bug* BugList::explaining(const Shape& shape, const std::function<bool(const Bug&)>& is_fit) {
  // Most bugs of tensor kernels share an instruction, so a part of a shape says little there.
  const auto explains = [&](const Bug& bug) {
    if (is_tensor(shape)) return shape == bug.shape;
    return std::ranges::includes(shape, bug.shape) && is_crash(shape) == is_crash(bug.shape);
  };
  Bug* best = nullptr;
  for (Bug& bug : bugs_) {
    if (explains(bug) && is_fit(bug) && (best == nullptr || bug.shape.size() > best->shape.size())) best = &bug;
  }
  return best;
}

Bug* BugList::confirmed_bug_for(const Shape& shape, const Evidence& evidence) {
  return explaining(shape, [&](const Bug& bug) { return bug.is_confirmed() && !shows_beyond(evidence, bug.evidence); });
}

bool BugList::count_if_familiar(const Shape& shape, const std::function<bool(const std::string&)>& shows_with) {
  std::unique_lock lock(mutex_);
  Bug* bug = explaining(shape, [](const Bug& other) { return other.shrunk >= 3; });
  if (bug == nullptr) return false;
  const std::string witness = best_witness_for(bug->evidence);
  lock.unlock();
  if (!witness.empty() && shows_with(witness)) return false;
  lock.lock();
  ++bug->failures;
  return true;
}

Bug* BugList::count(const Shape& shape, const Evidence& evidence) {
  const std::lock_guard lock(mutex_);
  Bug* bug = confirmed_bug_for(shape, evidence);
  const auto is_pending = [&](const Bug& other) {
    return other.shape == shape && !shows_beyond(evidence, other.evidence);
  };
  if (bug == nullptr) bug = explaining(shape, is_pending);
  if (bug == nullptr) bug = &bugs_.emplace_back(Bug{shape, evidence});
  ++bug->failures;
  ++bug->shrunk;
  return bug->is_confirmed() ? nullptr : bug;
}

fs::path BugList::add(Bug& bug, Finding finding) {
  const std::lock_guard lock(mutex_);
  if (bug.is_confirmed()) return {};
  // The bug that explains this one may have been confirmed in the meantime.
  if (Bug* earlier = confirmed_bug_for(bug.shape, bug.evidence)) {
    earlier->failures += bug.failures;
    bug = {bug.shape, bug.evidence};
    return {};
  }
  bug.finding = std::move(finding);
  if (!bug.is_confirmed()) return {};
  const auto lead = std::ranges::find_if(
      bugs_, [&](const Bug& other) { return (other.is_new() || !other.known_as.empty()) && is_variant(bug, other); });
  if (lead != bugs_.end()) bug.variant_of = lead->is_new() ? lead->file.string() : lead->known_as;
  // Two bugs can agree in all their evidence, so a variant is kept too.
  const fs::path folder = bug.variant_of.empty() ? folder_ : folder_ / "variants";
  const std::string stem = replace_all(bug.finding->shape, "+", "_");
  bug.file = folder / (stem + ".yaml");
  for (int n = 2; fs::exists(bug.file); ++n) bug.file = folder / (stem + "-" + std::to_string(n) + ".yaml");
  publish_file(bug.file, bug.finding->yaml);
  return bug.is_new() ? bug.file : fs::path();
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
