// What libcuda.so.1 exports.
#include "sim/api/runtime/core/calls.hpp"
#include "sim/api/runtime/cuda/driver_calls.hpp"
#include "sim/api/runtime/cuda/errors.hpp"
#include "sim/api/runtime/cuda/properties.hpp"
#include "sim/api/runtime/cuda/tensor_maps.hpp"

namespace gpusim::runtime::cuda {

constexpr Library kLibrary{.vendor = protocol::Vendor::Nvidia, .sets_last_error = false};

GPUSIM_EXPORT(cuDriverGetVersion, Local, get_driver_version, 1)
GPUSIM_EXPORT(cuGetErrorName, Local, get_driver_error_name, 2)
GPUSIM_EXPORT(cuGetErrorString, Local, get_driver_error_text, 2)
GPUSIM_EXPORT(cuInit, Query, initialize_driver, 1)

GPUSIM_EXPORT(cuDeviceGet, Query, get_device_by_index, 2)
GPUSIM_EXPORT(cuDeviceGetCount, Query, get_device_count, 1)
GPUSIM_EXPORT(cuDeviceGetName, Query, get_device_name, 3)
GPUSIM_EXPORT(cuDeviceGetUuid, Query, get_uuid, 2)
GPUSIM_EXPORT(cuDeviceGetUuid_v2, Query, get_uuid, 2)
GPUSIM_EXPORT(cuDeviceGetPCIBusId, Query, get_pci_bus_id, 3)
GPUSIM_EXPORT(cuDeviceGetAttribute, Query, get_device_attribute, 3)
GPUSIM_EXPORT(cuDeviceComputeCapability, Query, get_compute_capability, 3)
GPUSIM_EXPORT(cuDeviceTotalMem_v2, Query, get_total_memory, 2)
GPUSIM_EXPORT(cuMemGetInfo_v2, Plain, get_memory_info, 2)

GPUSIM_EXPORT(cuDevicePrimaryCtxRetain, Query, retain_context, 2)
GPUSIM_EXPORT(cuDevicePrimaryCtxRelease_v2, Query, check_device, 1)
GPUSIM_EXPORT(cuDevicePrimaryCtxGetState, Query, get_context_state, 3)
GPUSIM_EXPORT(cuCtxGetCurrent, Query, get_current_context, 1)
GPUSIM_EXPORT(cuCtxSetCurrent, Query, set_current_context, 1)
GPUSIM_EXPORT(cuCtxPushCurrent_v2, Query, set_current_context, 1)
GPUSIM_EXPORT(cuCtxPopCurrent_v2, Query, pop_context, 1)
GPUSIM_EXPORT(cuCtxGetDevice, Query, get_device, 1)
GPUSIM_EXPORT(cuCtxGetDevice_v2, Query, get_context_device, 2)
GPUSIM_EXPORT(cuCtxSynchronize, Plain, synchronize_device, 0)
GPUSIM_EXPORT(cuCtxSynchronize_v2, Plain, synchronize_context, 1)
GPUSIM_EXPORT(cuStreamGetCtx, Plain, get_stream_context, 2)
GPUSIM_EXPORT(cuStreamGetCtx_ptsz, PerThread, get_stream_context, 2)
GPUSIM_EXPORT(cuProfilerStart, Plain, accept_hint, 0)
GPUSIM_EXPORT(cuProfilerStop, Plain, accept_hint, 0)

GPUSIM_EXPORT(cuTensorMapEncodeTiled, Plain, encode_tiled_map, 12)
GPUSIM_EXPORT(cuTensorMapEncodeIm2col, Plain, encode_im2col_map, 15)
GPUSIM_EXPORT(cuTensorMapReplaceAddress, Plain, replace_map_address, 2)

#include "refused_driver.inc"

extern "C" {

// Without the runtime's lock, since the loader holds its own while a library registers its kernels.
Error cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags, LookupResult* result) {
  constexpr std::uint64_t kPerThreadStream = 2;
  if (name == nullptr || function == nullptr || flags > kPerThreadStream) return Error::InvalidValue;
  *function = find_driver_function(name, version);
  set_if_wanted(result, *function != nullptr ? LookupResult::Found : LookupResult::NotFound);
  return Error::Success;
}

Error cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags) {
  const Error error = cuGetProcAddress_v2(name, function, version, flags, nullptr);
  return error == Error::Success && *function == nullptr ? Error::NotFound : error;
}

Error cuGetExportTable() { refuse_private_caller(__builtin_return_address(0)); }

}  // extern "C"

}  // namespace gpusim::runtime::cuda
