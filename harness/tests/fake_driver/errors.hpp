#pragma once

namespace warpcheck::fake {

// The driver's own numbers.
enum Error {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  device_unavailable = 46,
  no_device = 100,
  invalid_device = 101,
  invalid_image = 200,
  invalid_context = 201,
  no_binary_for_gpu = 209,
  invalid_ptx = 218,
  unsupported_ptx_version = 222,
  not_found = 500,
  illegal_address = 700,
  launch_out_of_resources = 701,
  system_driver_mismatch = 803,
  no_forward_compatibility = 804,
  mps_server_not_ready = 807,
  unknown = 999,
};

}  // namespace warpcheck::fake
