#include "worker/snapshot.hpp"

#include "model/cuda_error.hpp"

namespace warpcheck {

Snapshot::~Snapshot() {
  try {
    for (const Part& part : parts_) device_.release(part.copy);
  } catch (const DeviceFault&) {  // NOLINT(bugprone-empty-catch): the context is dead, and its memory goes with it
  }
}

void Snapshot::add(DeviceAddress address, std::uint64_t bytes) {
  if (bytes == 0) return;
  parts_.push_back({address, device_.allocate(bytes), bytes});
  device_.copy(parts_.back().copy, address, bytes);
}

void Snapshot::add_variable(const std::string& symbol) {
  try {
    const SymbolPlace place = device_.symbol(symbol);
    add(place.address, place.bytes);
  } catch (const DeviceFault& fault) {
    if (fault.cuda_error() != cuda_error::not_found) throw;
  }
}

void Snapshot::restore() {
  for (const Part& part : parts_) device_.copy(part.original, part.copy, part.bytes);
}

}  // namespace warpcheck
