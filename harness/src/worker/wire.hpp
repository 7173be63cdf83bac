#pragma once

#include "device/nvml.hpp"
#include "model/device_info.hpp"
#include "support/archive.hpp"
#include "worker/execution.hpp"
#include "worker/worker.hpp"

// What a worker and its parent say, in order:
//   worker: Inventory;  parent: the id of the device to open;  worker: Health;
//   then any number of times, parent: Request;  worker: Attempt;  or else parent: an empty message;  worker: Health.
namespace warpcheck {

constexpr int worker_socket = 3;

struct Request {
  std::optional<SharedModule> module;  // absent if the previous request used the same module
  Execution execution;
};

WARPCHECK_ARCHIVED(Code, text, at)
WARPCHECK_ARCHIVED(OnDemand, function, label, cuda_arch, timeout, identity, cache)
WARPCHECK_ARCHIVED(ValueSource, kind, literals, stream, file, code, on_demand)
WARPCHECK_ARCHIVED(Tolerance, ulp, abs, rel, nmse)
WARPCHECK_ARCHIVED(Expectation, kind, values, check, where, tolerance, mask, is_golden, is_deterministic)
WARPCHECK_ARCHIVED(DatumPlace, datum, offset)
WARPCHECK_ARCHIVED(Datum, name, space, type, type_name, shape, count, initial, expect, fields, struct_axes, pointers,
                   must_start_as_zeros)
WARPCHECK_ARCHIVED(TensorMap, box, swizzle)
WARPCHECK_ARCHIVED(Texture, size, channels, is_array, interpolates, address, has_normalized_coordinates, reads_floats)
WARPCHECK_ARCHIVED(Argument, kind, text, offset, type, fields, tensor_map, texture)
WARPCHECK_ARCHIVED(LaunchLoop, launches, times)
WARPCHECK_ARCHIVED(Launch, kernel, block, grid, args, shared, cluster, cooperative, loops)
WARPCHECK_ARCHIVED(Parameter, size, type)
WARPCHECK_ARCHIVED(KernelInfo, symbol, name, parameters, max_threads, registers, spill_bytes, static_shared,
                   callees_use_stack, uses_scratch_memory, code_hash)
WARPCHECK_ARCHIVED(Limits, registers, spill_bytes)
WARPCHECK_ARCHIVED(Module, pieces, needs_linking, uses_heap)
WARPCHECK_ARCHIVED(Zone, part, datum)
WARPCHECK_ARCHIVED(SharedModule, id, module, has_variables, variables)
WARPCHECK_ARCHIVED(Execution, mode, fence, data, symbols, launches, kernels, limits, expect_error, sm_count, timeout,
                   repeat, timed, has_known_failures, dumped, dump_folder, failure_dump, failure_dump_bytes)
WARPCHECK_ARCHIVED(Symptoms, cuda_error, signal, sanitizer_tool, compiler_crashed, compiler_hung, lacks_launch_bounds,
                   changed_inputs)
WARPCHECK_ARCHIVED(Verdict, status, cause, detail, symptoms)
WARPCHECK_ARCHIVED(Attempt, verdicts, max_ulp, output_hash, registers, time_ms, duration_ms, output, retries,
                   neighbours, shortage, gpu_share, dumps, spoiled, is_confirmed)
WARPCHECK_ARCHIVED(DeviceInfo, id, name, index, cc, sm_count, memory, driver, cuda_version, is_exclusive, kernel_driver,
                   driver_name, driver_folder)
WARPCHECK_ARCHIVED(Health, complaint, ecc_errors, is_busy)
WARPCHECK_ARCHIVED(Inventory, devices, fault, is_busy, installed_gpus, lacks_driver)
WARPCHECK_ARCHIVED(Request, module, execution)

}  // namespace warpcheck
