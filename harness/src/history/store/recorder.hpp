#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "model/result.hpp"
#include "model/run_part.hpp"

namespace warpcheck {

// Stores a run as it goes. Each write is one transaction, so it is safe beside other runs and against kill -9.
// A full disk is a HostError. One thread uses it at a time.
class Recorder {
 public:
  explicit Recorder(const std::filesystem::path& database);
  ~Recorder();

  // At the start, and again at the end with the final state.
  void write(const RunPart& part);
  // Where a lane has a result in this run already, a verdict replaces an `error`; otherwise the worse one stays.
  void write(std::span<const Result> results);
  // Of results as they are stored.
  void remove(std::span<const Result> results);

 private:
  struct Store;
  std::unique_ptr<Store> store_;
};

}  // namespace warpcheck
