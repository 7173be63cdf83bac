#pragma once

#include <functional>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "model/datum.hpp"

namespace warpcheck {

// Returns the bytes of a tensor map or a texture of the datum with this index. If `as_pointer` is set, it puts the map
// into the device's memory, and returns the bytes of its address.
using ViewMaker = std::function<std::string(const Argument& view, std::size_t datum, bool as_pointer)>;

// Returns the bytes of each argument of a launch, checked against the kernel's parameters. `addresses` has one entry
// for each datum. Without `make_view`, views are zeros. The word `padding` fills the gaps in structs. Throws an
// InputError that says which argument does not fit.
std::vector<std::string> bind_arguments(const Launch& launch, const std::vector<Parameter>& parameters,
                                        const std::vector<Datum>& data, const std::vector<DeviceAddress>& addresses,
                                        const ViewMaker& make_view = {}, std::uint32_t padding = 0);

// Throws an InputError if the grid is out of range on a GPU with this many multiprocessors.
LaunchShape shape_of(const Launch& launch, int sm_count);

}  // namespace warpcheck
