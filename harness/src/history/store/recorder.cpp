#include "history/store/recorder.hpp"

#include "history/store/result_writer.hpp"
#include "history/store/stored_parts.hpp"

namespace warpcheck {

struct Recorder::Store {
  explicit Store(const std::filesystem::path& file) : database(file, HistoryDatabase::Access::create) {}

  HistoryDatabase database;
  ResultWriter writer{database};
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
  writer.in_transaction([&] {
    RunHeading heading;
    for (Result& result : results) {
      if (!heading.heads(result)) writer.add_or_enter_run(heading = RunHeading::of(result));
      const auto stored = writer.add(result);
      if (!stored) continue;
      if (precedence(result.status) > precedence(stored->status)) {
        writer.replace(*stored, result);
      } else if (is_failure(stored->status) && stored->host == result.host) {
        result = *stored;
      }
    }
  });
  return results;
}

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
