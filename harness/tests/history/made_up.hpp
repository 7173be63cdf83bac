#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "history/record/record.hpp"
#include "history/store/import.hpp"
#include "history/store/recorder.hpp"
#include "history/store/runs.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/timestamp.hpp"

namespace warpcheck {

inline std::string night_started(int night) {
  return timestamp_text(*parse_timestamp("2026-03-01T02:00:00Z") + std::chrono::days(night - 1));
}

// A pass with every field filled in.
inline Result sound_result(std::string case_name = "math/sin", int night = 1) {
  std::string test(TestId::of(case_name).test);
  return {.run = fmt::format("night-{:02}", night),
          .started = night_started(night),
          .label = "nightly",
          .revision = "abc123",
          .case_name = std::move(case_name),
          .test = std::move(test),
          .case_hash = "c0",
          .toolkit = "12.4",
          .toolkit_version = "12.4.131",
          .arch = "sm_90",
          .host = "node1",
          .device = "GPU-0",
          .device_name = "H100",
          .cc = "9.0",
          .driver = "570.26",
          .status = Status::pass,
          .attempts = 1,
          .max_ulp = 1,
          .output_hash = "00ff",
          .code_hash = "k0",
          .registers = 32,
          .spill_bytes = 0,
          .time_ms = 1.0};
}

inline Result with_status(Result result, Status status, Cause cause = Cause::mismatch) {
  result.status = status;
  result.cause = cause;
  return result;
}

inline RunPart part_for(const Result& result, RunState state) {
  return {.run = result.run,
          .started = result.started,
          .label = result.label,
          .revision = result.revision,
          .host = result.host,
          .command = "run",
          .devices = {{.id = result.device,
                       .name = result.device_name,
                       .cc = cc_from_text(result.cc),
                       .driver = result.driver}},
          .state = state};
}

inline std::string input_error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

// A database in a temporary folder.
class MadeUpHistory : public testing::Test {
 protected:
  HistoryDatabase open() const { return {file, HistoryDatabase::Access::read}; }
  void store(const std::vector<Result>& results) const { Recorder(file).write(results); }
  void store(const RunPart& part) const { Recorder(file).write(part); }

  ImportSummary import_text(const std::string& text) const {
    write_file(folder / "in.jsonl", text);
    return import_record(file, folder / "in.jsonl");
  }

  std::vector<Result> stored(std::string_view run = "latest") const {
    const auto database = open();
    std::vector<Result> results;
    for_each_result(database, find_run(database, run), [&](const Result& result) { results.push_back(result); });
    return results;
  }

  TempFolder folder;
  fs::path file = folder / "history.db";
};

}  // namespace warpcheck
