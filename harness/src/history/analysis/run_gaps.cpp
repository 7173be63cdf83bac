#include "history/analysis/run_gaps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "history/store/stored_parts.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// What became of some of a run's lanes.
struct Yield {
  bool checked = false;
  bool checked_on_device = false;
  bool built = false;
  bool ruled_out = false;  // by a case's own `requires`
  bool refused = false;    // skipped for any other reason
  bool refused_on_device = false;
  bool erred = false;
};

class GapSearch {
 public:
  GapSearch(const std::vector<RunPart>& parts, const std::vector<ResultGroup>& results) : results_(results) {
    only_built_ =
        !parts.empty() && std::ranges::all_of(parts, [](const RunPart& part) { return part.command == "build"; });
    for (const RunPart& part : parts) has_gpus_ |= !std::ranges::all_of(part.devices, &DeviceInfo::is_cpu);
    for (const ResultGroup& group : results) {
      // A run of build-only cases has no work for any GPU.
      gpus_had_work_ |= group.status == Status::built || !group.slot.device.empty();
      if (is_checked(group.status) && !group.slot.device.empty() && group.slot.device != cpu_device)
        working_gpus_[group.host].insert(group.slot.device);
    }
  }

  void examine(const RunPart& part) {
    const std::string where = part.host.empty() ? "" : " on " + part.host;
    const std::uint64_t missing = missing_results(part, results_);
    if (part.state == RunState::running)
      add(fmt::format("the run has not ended{}: it is still going, or it was killed", where));
    if (missing > 0) {
      add(fmt::format("the history lacks {} that the run had{}", counted(missing, "result"), where));
    } else if (part.state == RunState::interrupted && (part.command != cut_off_command || part.gaps.empty())) {
      add(fmt::format("the run was interrupted{}", where));
    }
    for (const std::string& gap : part.gaps)
      add(part.host.empty() || contains(gap, part.host) ? gap : fmt::format("{}: {}", part.host, gap));
    if (part.state != RunState::complete) return;

    std::uint64_t written = 0;
    for (const auto& [device, count] : part.results) written += count;
    if (written < part.lanes)
      add(fmt::format("{} got no result{}", counted(part.lanes - written, "planned lane"), where));
    for (const DeviceInfo& gpu : part.devices) examine_gpu(gpu, part);
    for (const std::string& toolkit : part.named_toolkits) examine_toolkit(toolkit);
    for (const std::string& target : part.named_targets) {
      // A target that fits no GPU here has still been built, which is all that can be asked of it.
      const Yield own = yield_of([&](const Slot& slot) { return slot.arch == target; });
      if (own.refused && !own.checked && !own.built && !own.erred)
        add(fmt::format("the target {} checked nothing: every lane was skipped", target));
    }
  }

  void examine_shards(const std::vector<RunPart>& parts) {
    std::map<std::pair<unsigned, std::string>, std::set<unsigned>> sets;
    for (const RunPart& part : parts) sets[{part.shard.count, part.shard.times}].insert(part.shard.number);
    sets.erase({1, ""});
    for (const auto& [division, present] : sets) {
      unsigned missing = 1;
      while (present.contains(missing)) ++missing;
      if (missing <= division.first)
        add(fmt::format("shard {}/{} is missing{}", missing, division.first,
                        sets.size() > 1 ? ", or was given other --times than the rest" : ""));
    }
  }

  void examine_whole(const std::vector<RunPart>& parts, std::map<std::string, int> pool, bool may_be_empty) {
    if (only_built_) pool.clear();
    for (const RunPart& part : parts) {
      for (const auto& [host, count] : part.pool) pool[host] = std::max(pool[host], count);
    }
    for (const auto& [host, wanted] : pool) {
      const auto brought = std::ssize(working_gpus_[host]);
      if (brought >= wanted) continue;
      add(fmt::format("the pool needs {} on {}, but {} took part", counted(wanted, "GPU"), host,
                      brought == 0 ? "none" : fmt::format("only {}", brought)));
    }
    const auto counts = [&](const ResultGroup& group) {
      return is_checked(group.status) || (group.status == Status::built && only_built_);
    };
    if (!may_be_empty && std::ranges::none_of(results_, counts)) add("nothing was checked");
  }

  std::vector<std::string> gaps;

 private:
  void add(std::string gap) {
    if (std::ranges::count(gaps, gap) == 0) gaps.push_back(std::move(gap));
  }

  Yield yield_of(const std::function<bool(const Slot&)>& is_meant) const {
    Yield yield;
    for (const ResultGroup& group : results_) {
      if (!is_meant(group.slot)) continue;
      const bool refused = group.status == Status::skip && group.cause != Cause::requirement;
      yield.checked |= is_checked(group.status);
      yield.checked_on_device |= is_checked(group.status) && !group.slot.device.empty();
      yield.built |= group.status == Status::built;
      yield.ruled_out |= group.status == Status::skip && !refused;
      yield.refused |= refused;
      yield.refused_on_device |= refused && !group.slot.device.empty();
      yield.erred |= group.status == Status::error;
    }
    return yield;
  }

  void examine_gpu(const DeviceInfo& gpu, const RunPart& part) {
    if (gpu.is_cpu() || only_built_) return;
    const Yield own = yield_of([&](const Slot& slot) { return slot.is_on(gpu); });
    // A report of another CI names no host, and its skips are the tests' own.
    const bool is_excused = (own.ruled_out && !part.host.empty()) ||
                            part.sharing_gpus.contains(Slot{"", "", gpu.id, gpu.driver_name}.text());
    if (own.checked || !gpus_had_work_ || (is_excused && !own.refused && !own.erred)) {
      working_gpus_[part.host].insert(gpu.id);
    } else {
      add(fmt::format("{} ({}, compute capability {}) could run nothing{}", gpu.id, gpu.name, gpu.cc_text(),
                      gpu.driver_name.empty() ? "" : " under driver " + gpu.driver_name));
    }
  }

  void examine_toolkit(const std::string& name) {
    const Yield own = yield_of([&](const Slot& slot) { return slot.toolkit == name; });
    if (own.checked_on_device || own.erred) return;
    if (own.refused_on_device || (own.built && has_gpus_) || (own.refused && !own.checked && !own.built))
      add(fmt::format("toolkit {} checked nothing{}", name, has_gpus_ ? " on a GPU" : ""));
  }

  const std::vector<ResultGroup>& results_;
  bool only_built_ = false;
  bool has_gpus_ = false;
  bool gpus_had_work_ = false;
  std::map<std::string, std::set<std::string>> working_gpus_;  // by host
};

}  // namespace

std::vector<std::string> gaps_of(const std::vector<RunPart>& parts, const std::vector<ResultGroup>& results,
                                 std::map<std::string, int> pool, bool is_one_share) {
  GapSearch search(parts, results);
  for (const RunPart& part : parts) search.examine(part);
  if (!is_one_share) search.examine_shards(parts);
  search.examine_whole(parts, std::move(pool), is_one_share && parts[0].shard.count > 1);
  return std::move(search.gaps);
}

}  // namespace warpcheck
