#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <vector>

#include "support/work_queue.hpp"
#include "worker/execution.hpp"
#include "worker/inspection_memo.hpp"

namespace warpcheck {

// A case's data on a device. It keeps its memory from one case to the next, and moves large data on many threads.
class DeviceMemory {
 public:
  explicit DeviceMemory(Device& device);

  // Finds room for the buffers and finds the symbols, in the module loaded last.
  // A symbol with no source takes its initialiser as one.
  void place(Execution& execution);
  const std::vector<DeviceAddress>& addresses() const { return addresses_; }
  const Layout& layout() const { return layout_; }

  // Gives the chosen data, and their guards, what they hold before a pass.
  void fill(const std::vector<Datum>& data, Poison poison, const std::function<bool(const Datum&)>& chosen);
  std::vector<PieceInspection> inspect(const Execution& execution, Poison poison, const std::filesystem::path& dump);

  // Gives back what is too much to hold between cases.
  void trim();

 private:
  void reserve(std::uint64_t bytes);
  // Zero unless the transfer holds nothing but part of a large input.
  Digest input_key(const Transfer& transfer, const std::vector<Datum>& data) const;
  void for_each_transfer(const std::function<void(const Transfer&, std::span<std::byte>)>& visit);

  Device& device_;
  DeviceAddress arena_ = 0;
  std::uint64_t arena_bytes_ = 0;
  std::span<std::byte> own_staging_;
  std::vector<std::span<std::byte>> copier_staging_;  // one for each thread
  WorkQueue copiers_;                                 // kept, since the driver makes a stream for each new thread
  std::vector<DeviceAddress> addresses_;
  Layout layout_;
  // Input that the last pass left as it was, so that the next toolkit on the same case need not upload it again.
  std::set<Digest> intact_inputs_;
  InspectionMemo memo_;
};

}  // namespace warpcheck
