#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <vector>

#include "support/work_queue.hpp"
#include "worker/execution.hpp"
#include "worker/inspection_memo.hpp"

namespace warpcheck {

// Holds a case's data on a device. Reuses its allocation from one case to the next, and copies large data on many
// threads.
class DeviceMemory {
 public:
  explicit DeviceMemory(Device& device);

  // Assigns addresses to the buffers and looks up the symbols in the loaded module. If a symbol has no initial values,
  // its current contents are stored in `execution` as those values.
  void place(Execution& execution);
  const std::vector<DeviceAddress>& addresses() const { return addresses_; }
  const Layout& layout() const { return layout_; }

  // Prepares the chosen data for a pass, by writing their initial values or the poison, and their guards.
  void fill(const std::vector<Datum>& data, Poison poison, const std::function<bool(const Datum&)>& chosen);

  // Also writes the execution's `dumped` data into the folder `dump`, unless that is empty.
  std::vector<PieceInspection> inspect(const Execution& execution, Poison poison, const std::filesystem::path& dump,
                                       Scrutiny scrutiny = Scrutiny::verdict);

  // Frees the allocation if it is too large to keep between cases.
  void trim();

 private:
  void reserve(std::uint64_t bytes);
  // Returns a key for the transfer's contents if it holds only one piece of a large read-only input, or else zero.
  Digest input_key(const Transfer& transfer, const std::vector<Datum>& data) const;
  // Copies the chosen fields into their buffers of structs, or out of them.
  enum class Direction { into_structs, out_of_structs };
  void copy_fields(const std::vector<Datum>& data, Direction direction,
                   const std::function<bool(const Datum&)>& chosen);
  void for_each_transfer(const std::function<void(const Transfer&, std::span<std::byte>)>& visit);

  Device& device_;
  DeviceAddress arena_ = 0;
  std::uint64_t arena_bytes_ = 0;
  std::span<std::byte> own_staging_;
  std::vector<std::span<std::byte>> copier_staging_;  // one for each thread
  WorkQueue copiers_;                                 // reused, since the driver makes a stream for each new thread
  std::vector<DeviceAddress> addresses_;
  Layout layout_;
  // The input_key() of each transfer that the last pass left unchanged. The next pass, such as that of another toolkit
  // on the same case, need not upload these again.
  std::set<Digest> intact_inputs_;
  InspectionMemo memo_;
};

}  // namespace warpcheck
