#pragma once

#include <string>
#include <vector>

#include "device/device.hpp"
#include "model/datum.hpp"

namespace warpcheck {

// Returns the bytes of each argument of a launch, checked against the kernel's parameters. `addresses` has one entry
// for each datum. Throws an InputError that says which argument does not fit.
std::vector<std::string> bind_arguments(const Launch& launch, const std::vector<Parameter>& parameters,
                                        const std::vector<Datum>& data, const std::vector<DeviceAddress>& addresses);

// Throws an InputError if the grid is out of range on a GPU with this many multiprocessors.
LaunchShape shape_of(const Launch& launch, int sm_count);

}  // namespace warpcheck
