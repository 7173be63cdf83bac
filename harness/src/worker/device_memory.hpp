#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "support/work_queue.hpp"
#include "worker/inspection_memo.hpp"

namespace warpcheck {

// Holds a case's data on a device, each buffer between fences of its own. Reuses that memory from one case to the next,
// and copies large data on many threads.
class DeviceMemory {
 public:
  explicit DeviceMemory(Device& device);

  void begin_case() { memo_.begin_case(); }

  // Assigns addresses to the buffers and looks up the symbols in the loaded module. If a symbol has no initial values,
  // its current contents are stored in `execution` as those values.
  void place(Execution& execution, const PassSetup& setup);
  const std::vector<DeviceAddress>& addresses() const { return addresses_; }
  const Layout& layout() const { return layout_; }

  // Prepares the data for a pass, by writing their initial values or the poison, and their guards.
  void fill(const Execution& execution, const PassSetup& setup);

  std::vector<PieceInspection> inspect(const Execution& execution, Scrutiny scrutiny);
  // Writes the data with these indices into the folder, as the last inspection found them.
  void dump(const std::vector<std::size_t>& chosen, const std::filesystem::path& folder);

  // Frees the memory if it is too much to keep between cases.
  void trim();

 private:
  using PieceTest = std::function<bool(const Piece&)>;
  using PieceVisitor = std::function<void(std::size_t piece, std::span<std::byte> bytes)>;
  enum class Direction { to_device, from_device };

  const Region& region_for(std::size_t datum, std::uint64_t bytes);
  void release(Region& region);
  void poison_margins(const Datum& buffer, std::size_t index, const PassSetup& setup);
  // Copies the fields that hold anything into their buffers of structs, or out of them.
  enum class FieldDirection { into_structs, out_of_structs };
  void copy_fields(const Execution& execution, FieldDirection direction);
  // Copies the chosen pieces. `visit` fills each one before it goes to the device, or gets it after it has come back.
  void transfer(Direction direction, const PieceTest& is_chosen, const PieceVisitor& visit);

  Device& device_;
  std::vector<Region> regions_;  // by the index of the datum
  WorkQueue copiers_;            // reused, since the driver makes a stream for each new thread
  std::vector<DeviceAddress> addresses_;
  Layout layout_;
  InspectionMemo memo_;
};

}  // namespace warpcheck
