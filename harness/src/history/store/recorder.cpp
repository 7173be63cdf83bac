#include "history/store/recorder.hpp"

#include <map>
#include <set>

#include "history/store/result_writer.hpp"
#include "history/store/stored_outputs.hpp"
#include "history/store/stored_parts.hpp"
#include "model/lane_key.hpp"

namespace warpcheck {

struct Recorder::Store {
  using LaneInRun = std::pair<std::string, LaneKey>;

  explicit Store(const std::filesystem::path& file) : database(file, HistoryDatabase::Access::create) {}

  HistoryDatabase database;
  ResultWriter writer{database};
  StoredOutputs outputs{database};
  std::set<LaneInRun> provisional;  // the lanes whose stored result is a provisional one from here
};

Recorder::Recorder(const std::filesystem::path& database) : store_(std::make_unique<Store>(database)) {}

Recorder::~Recorder() = default;

void Recorder::write(const RunPart& part) {
  ResultWriter& writer = store_->writer;
  writer.in_transaction([&] {
    writer.add_or_enter_run(RunHeading::of(part));
    store_part(store_->database, writer.run_id(), part);
  });
}

void Recorder::place_last(const std::string& run) { store_->writer.place_last(run); }

std::vector<Result> Recorder::write(std::vector<Result> results) {
  if (results.empty()) return results;
  ResultWriter& writer = store_->writer;
  // These are the changes to `provisional`, which must wait for the commit.
  std::map<Store::LaneInRun, bool> changes;
  const auto lane_of = [](const Result& result) { return Store::LaneInRun(result.run, LaneKey::of(result)); };
  const auto holds_provisional = [&](const Store::LaneInRun& lane) {
    const auto change = changes.find(lane);
    return change != changes.end() ? change->second : store_->provisional.contains(lane);
  };
  writer.in_transaction([&] {
    RunHeading heading;
    for (Result& result : results) {
      if (!heading.heads(result)) writer.add_or_enter_run(heading = RunHeading::of(result));
      const auto stored = writer.add(result);
      if (!stored) {
        if (result.is_provisional) changes[lane_of(result)] = true;
        continue;
      }
      // Another host may have replaced the provisional result with its own.
      const bool is_own = stored->host == result.host;
      if (is_own && holds_provisional(lane_of(result))) {
        writer.replace(*stored, result);
        changes[lane_of(result)] = result.is_provisional;
      } else if (result.is_provisional) {
        continue;
      } else if (precedence(result.status) > precedence(stored->status)) {
        writer.replace(*stored, result);
        changes[lane_of(result)] = false;
      } else if (is_failure(stored->status) && is_own) {
        result = *stored;
      }
    }
  });
  for (const auto& [lane, is_provisional] : changes) {
    if (is_provisional) {
      store_->provisional.insert(lane);
    } else {
      store_->provisional.erase(lane);
    }
  }
  return results;
}

std::string Recorder::output_of(const Result& result) { return store_->outputs.of(result); }

void Recorder::remove(std::span<const Result> results) {
  ResultWriter& writer = store_->writer;
  writer.in_transaction([&] {
    for (const Result& result : results) {
      writer.add_or_enter_run(RunHeading::of(result));
      writer.remove(result);
    }
  });
}

}  // namespace warpcheck
