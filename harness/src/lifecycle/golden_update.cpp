#include "lifecycle/golden_update.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "data/compare.hpp"
#include "data/element.hpp"
#include "data/error_sizes.hpp"
#include "data/generate.hpp"
#include "data/npy.hpp"
#include "spec/fields.hpp"
#include "support/errors.hpp"
#include "support/mapped_file.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

bool has_golden_file(const Case& instance) {
  return std::ranges::any_of(instance.data, [](const Datum& datum) { return datum.expect.is_golden; });
}

struct Change {
  std::string text;                // empty if nothing changed
  std::uint64_t lost_numbers = 0;  // the elements that have become NaN or infinite
};

std::uint64_t count_non_finite(ElementType type, std::span<const std::byte> now, std::span<const std::byte> before) {
  return visit_element_type(type, [&]<class T>(T) {
    const auto is_finite = [](std::span<const std::byte> elements, std::size_t n) {
      return std::isfinite(static_cast<double>(load_element<T>(elements.data(), n)));
    };
    std::uint64_t count = 0;
    for (std::size_t n = 0; n < now.size() / sizeof(T); ++n)
      count += !is_finite(now, n) && is_finite(before, n) ? 1 : 0;
    return count;
  });
}

Change change_of(const fs::path& file, const Datum& datum, const fs::path& dump) {
  const MappedFile now(dump);
  std::vector<std::byte> old(datum.bytes());
  const auto replaced = [&](const std::string& text) {
    const std::uint64_t count = count_non_finite(datum.type, now.bytes(), old);
    return Change{count == 0 ? text
                             : fmt::format("{}, and holds {} NaN or infinite", text,
                                           counted(count, "value") + (count == 1 ? " that is" : " that are"))};
  };
  if (!fs::exists(file)) return replaced("it is new, with " + counted(datum.count, "element"));
  try {
    if (inspect_npy(file, datum.type).count != datum.count) return replaced("it had another size");
    read_npy(file, datum.type, 0, old);
  } catch (const InputError&) {
    return replaced("it had another type, or was damaged");
  }
  const std::uint64_t differing = compare(datum.type, {}, now.bytes(), old, 0).differing;
  if (differing == 0) return {};
  const ErrorSizes errors = ErrorSizes::of(datum.type, {}, now.bytes(), old, 0);
  return {
      fmt::format(
          "{} of {} changed, by up to {}{}", with_commas(differing), counted(datum.count, "element"), errors.text(),
          errors.not_finite == 0 ? "" : fmt::format(", and {} from NaN or infinity", with_commas(errors.not_finite))),
      count_non_finite(datum.type, now.bytes(), old)};
}

}  // namespace

GoldenUpdate::GoldenUpdate(Workload& workload) : workload_(workload) {
  if (std::ranges::none_of(workload.cases, has_golden_file))
    throw InputError("--update-golden: no chosen case has `golden` under `expect`");
}

void GoldenUpdate::before_execution(Job& job) {
  const std::lock_guard lock(mutex_);
  job.failure_dump = folder_ / std::to_string(dumps_++);
  job.dumps_a_pass = true;
}

void GoldenUpdate::after_result(const Job& job, const Result& result) {
  const std::lock_guard lock(mutex_);
  for (std::size_t n = 0; n < job.instance->data.size() && result.status == Status::pass; ++n) {
    const Datum& datum = job.instance->data[n];
    if (datum.expect.is_golden) {
      Candidate candidate{{result.device == cpu_device, LaneKey::of(result)}, datum, dumped_file(job.failure_dump, n)};
      const auto [known, is_new] = candidates_.try_emplace(datum.expect.values.file, candidate);
      if (!is_new && candidate.rank < known->second.rank) known->second = std::move(candidate);
    }
  }
}

void GoldenUpdate::find_candidates(GpuPool& pool, RunOptions options) {
  std::vector<Case> cases;
  std::ranges::copy_if(workload_.cases, std::back_inserter(cases), has_golden_file);
  for (Case& instance : cases) {
    for (Datum& datum : instance.data) {
      if (!datum.expect.is_golden) continue;
      // This check dumps the output, and asks only that all of it is written.
      datum.expect.kind = Expectation::Kind::check;
      datum.expect.check.text = "true";
    }
  }
  options.watcher = this;
  options.sanitizer.reset();
  run_cases(cases, workload_.matrix, *workload_.products, workload_.cache, pool, options,
            {[](std::size_t) {}, [](const std::vector<Result>&) {}});
}

std::set<std::string> GoldenUpdate::adopt_candidates() {
  for (auto& [file, candidate] : candidates_) {
    const Change change = change_of(file, candidate.datum, candidate.dump);
    if (change.text.empty()) continue;
    if (change.lost_numbers > 0) {
      throw HostError(
          fmt::format("no golden file was written, because {} of {} would turn to NaN or infinity; if that is right, "
                      "delete the file first",
                      counted(change.lost_numbers, "number"), shown_path(file)));
    }
    candidate.change = change.text;
    save_npy(candidate.dump.string() + ".npy", candidate.datum,
             {.kind = ValueSource::Kind::stored, .file = candidate.dump});
  }
  std::erase_if(candidates_, [](const auto& entry) { return entry.second.change.empty(); });
  std::set<std::string> changed;
  for (Case& instance : workload_.cases) {
    for (Datum& datum : instance.data) {
      if (!datum.expect.is_golden || !candidates_.contains(datum.expect.values.file)) continue;
      datum.expect.values.file = candidates_.at(datum.expect.values.file).dump.string() + ".npy";
      changed.insert(instance.name);
    }
  }
  return changed;
}

std::vector<std::string> GoldenUpdate::run(GpuPool& pool, const RunOptions& options, const RunObserver& observer) {
  find_candidates(pool, options);
  const std::set<std::string> changed = adopt_candidates();
  std::atomic<bool> is_sound = workload_.gaps.empty();
  const auto judged = [&](std::vector<Result> results) {
    for (Result& result : results) {
      if (is_unexpected_failure(result.status) || result.status == Status::error) is_sound = false;
      if (!is_right(result.status) || !changed.contains(result.case_name)) continue;
      result.status = Status::skip;
      result.cause = Cause::self_reference;
      result.detail = "it agrees with the new golden values, which come from this run";
    }
    observer.judged(std::move(results));
  };
  run_cases(workload_.cases, workload_.matrix, *workload_.products, workload_.cache, pool, options,
            {observer.planned, judged});
  if (!is_sound) {
    fmt::print(stderr, "No golden file was written, because the lanes disagree or something else went wrong.\n");
    return {};
  }
  std::vector<std::string> written;
  for (const auto& [file, candidate] : candidates_) {
    written.push_back(fmt::format("wrote {} from {}: {}; only the next run checks against it", shown_path(file),
                                  candidate.rank.second.slot.text(), candidate.change));
    publish_file(file, read_file(candidate.dump.string() + ".npy"));
  }
  return written;
}

}  // namespace warpcheck
