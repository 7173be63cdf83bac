// The PTX manual's rules on what must stand between two accesses. Where it can be read two ways, this takes the
// stricter.
#include <algorithm>
#include <map>

#include "hunt/tensor/kernel.hpp"

namespace warpcheck::tensor {
namespace {

struct Access {
  Storage place;
  bool writes = false;
  Queue queue = Queue::none;
  std::size_t group = 0;  // how many commits its queue had seen before it
  bool is_done = queue == Queue::none;
  bool is_fenced = false;  // by wgmma.fence for registers, and by fence.proxy.async for a tile
  bool is_known_to_all = false;

  bool is_in_shared_memory() const { return place.space == 's'; }
  bool uses_async_proxy() const { return queue != Queue::none && queue != Queue::copies; }
};

Step step_of(Ordering ordering, Queue queue = Queue::none) { return {&ordering_instruction(ordering, queue)}; }

// Follows a kernel's one path up to the first access that comes too early.
class Tracker {
 public:
  // Returns the step that is missing before this event, or else carries the event out.
  std::optional<Step> follow(const Step& step, const Event& event) {
    const Instruction& instruction = *step.instruction;
    if (instruction.ordering != Ordering::none) {
      order(instruction, step.number, event);
      return std::nullopt;
    }
    std::vector<Access> accesses;
    for (std::size_t n = 0; n < event.places.size(); ++n) {
      const Access& next = accesses.emplace_back(
          Access{event.places[n], n == 0 && instruction.writes(), instruction.queue, commits_[instruction.queue]});
      for (const Access& old : past_) {
        if (auto missing = missing_between(old, next, step.places[n])) return missing;
      }
    }
    past_.insert(past_.begin(), accesses.begin(), accesses.end());
    return std::nullopt;
  }

  std::optional<Step> missing_at_the_end() {
    const auto running = std::ranges::find(past_, false, &Access::is_done);
    return running == past_.end() ? std::nullopt : std::optional(step_towards_the_end_of(*running, running->place));
  }

 private:
  Step step_towards_the_end_of(const Access& access, const Storage& as_written) {
    Step wait = step_of(Ordering::wait, access.queue);
    if (access.queue == Queue::bulk_loads) {
      wait.places = {as_written};
      return wait;
    }
    if (access.group == commits_[access.queue]) return step_of(Ordering::commit, access.queue);
    wait.number = std::min(commits_[access.queue] - access.group, numbers) - 1;
    return wait;
  }

  std::optional<Step> missing_between(const Access& old, const Access& next, const Storage& as_written) {
    if (old.place != next.place) return std::nullopt;
    // Only the sums may pass from one wgmma to the next unordered. Even to read any other register is an access.
    const bool is_harmless = next.is_in_shared_memory()
                                 ? !old.writes && !next.writes
                                 : next.place.space == 'd' && old.queue == Queue::wgmma && next.queue == Queue::wgmma;
    if (is_harmless) return std::nullopt;
    if (!old.is_done) return step_towards_the_end_of(old, as_written);
    if (!next.is_in_shared_memory())
      return next.queue == Queue::wgmma && !old.is_fenced ? std::optional(step_of(Ordering::wgmma_fence))
                                                          : std::nullopt;
    if (next.uses_async_proxy() && !old.uses_async_proxy() && !old.is_fenced) return step_of(Ordering::proxy_fence);
    return old.is_known_to_all ? std::nullopt : std::optional(step_of(Ordering::barrier));
  }

  void order(const Instruction& instruction, std::size_t pending, const Event& event) {
    const Ordering ordering = instruction.ordering;
    const bool is_mbarrier = instruction.queue == Queue::bulk_loads;
    if (ordering == Ordering::commit) ++commits_[instruction.queue];
    for (Access& access : past_) {
      if (ordering == Ordering::wait && access.queue == instruction.queue && !access.is_done) {
        access.is_done =
            is_mbarrier ? access.place == event.places[0] : access.group + pending < commits_[access.queue];
        // Each thread waits for an mbarrier itself, but for a group only for its own share.
        access.is_known_to_all = access.is_done && is_mbarrier;
      }
      if (!access.is_done) continue;
      if (ordering == Ordering::barrier) access.is_known_to_all = true;
      if (ordering == Ordering::wgmma_fence && !access.is_in_shared_memory()) access.is_fenced = true;
      // A thread fences only its own accesses, so a barrier has to follow.
      if (ordering == Ordering::proxy_fence && access.is_in_shared_memory() && !access.uses_async_proxy() &&
          !access.is_fenced) {
        access.is_fenced = true;
        access.is_known_to_all = false;
      }
    }
    // A thread that is late would wait for ever if the tile's next copy ended first, so the wait counts as a read.
    if (is_mbarrier) past_.insert(past_.begin(), {event.places[0]});
  }

  // The latest comes first, since it needs the longest wait, which then serves the earlier ones too.
  std::vector<Access> past_;
  std::map<Queue, std::size_t> commits_;
};

bool add_first_missing_step(TensorKernel& kernel) {
  Tracker tracker;
  for (const Event& event : kernel.events()) {
    const auto step = kernel.steps.begin() + static_cast<std::ptrdiff_t>(event.step);
    std::optional<Step> missing = tracker.follow(*step, event);
    if (!missing) continue;
    missing->section = step->section;
    kernel.steps.insert(step, *missing);
    return true;
  }
  std::optional<Step> missing = tracker.missing_at_the_end();
  if (missing) kernel.steps.emplace_back(*missing).section = Section::after;
  return missing.has_value();
}

}  // namespace

TensorKernel synchronised(TensorKernel kernel) {
  while (add_first_missing_step(kernel)) continue;
  return kernel;
}

}  // namespace warpcheck::tensor
