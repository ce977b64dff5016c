// What libamdhip64 exports. A function of this namespace takes the place of the core's of the same name.
#include "sim/api/runtime/core/calls.hpp"
#include "sim/api/runtime/hip/errors.hpp"
#include "sim/api/runtime/hip/functions.hpp"
#include "sim/api/runtime/hip/graphs.hpp"
#include "sim/api/runtime/hip/launch.hpp"
#include "sim/api/runtime/hip/memory.hpp"
#include "sim/api/runtime/hip/modules.hpp"
#include "sim/api/runtime/hip/properties.hpp"
#include "sim/api/runtime/hip/streams.hpp"
#include "sim/api/runtime/hip/textures.hpp"

#define LOCAL(name, body, arity) GPUSIM_EXPORT(hip##name, Local, body, arity)
#define QUERY(name, body, arity) GPUSIM_EXPORT(hip##name, Query, body, arity)
#define CALL(name, body, arity) GPUSIM_EXPORT(hip##name, Plain, body, arity)
#define ON_STREAM(name, body, arity) CALL(name, body, arity) GPUSIM_EXPORT(hip##name##_spt, PerThread, body, arity)
#define BLOCKING ON_STREAM
// For a call whose result is not an error code.
#define FATAL(name) \
  extern "C" void name() { end_program(#name " is not supported"); }

namespace gpusim::runtime::hip {

#include "sim/api/runtime/core/common_calls.def"

LOCAL(DriverGetVersion, get_version, 1)
LOCAL(RuntimeGetVersion, get_version, 1)
LOCAL(DrvGetErrorName, get_error_name, 2)
LOCAL(DrvGetErrorString, get_error_text, 2)
QUERY(Init, initialize, 1)
QUERY(DeviceGet, get_device_by_index, 2)
QUERY(DeviceGetName, get_device_name, 3)
QUERY(DeviceGetUuid, get_uuid, 2)
QUERY(DeviceTotalMem, get_total_memory, 2)
QUERY(DeviceComputeCapability, get_compute_capability, 3)
QUERY(DeviceGetAttribute, get_device_attribute, 3)
QUERY(GetDeviceProperties, get_old_properties, 2)
QUERY(GetDevicePropertiesR0000, get_old_properties, 2)
QUERY(GetDevicePropertiesR0600, get_properties, 2)
QUERY(ChooseDeviceR0000, choose_device, 2)
QUERY(ChooseDeviceR0600, choose_device, 2)

CALL(HostMalloc, allocate_host, 3)
CALL(HostAlloc, allocate_host, 3)
CALL(MemAllocHost, allocate_pinned, 2)
CALL(HostFree, free_pinned, 1)
CALL(ExtMallocWithFlags, allocate_with_flags, 3)
CALL(MemAllocPitch, allocate_pitched_elements, 5)
CALL(PointerGetAttributes, get_pointer_attributes, 2)
CALL(PointerGetAttribute, get_pointer_attribute, 3)
CALL(MemGetAddressRange, get_address_range, 3)
CALL(MemPtrGetInfo, get_allocation_bytes, 2)
CALL(MemAdvise, advise_for_device, 4)
CALL(MemAdvise_v2, advise, 4)
CALL(MemPrefetchAsync, prefetch_to_device, 4)
CALL(MemPrefetchAsync_v2, prefetch, 5)

CALL(MemcpyWithStream, copy_and_wait, 5)
CALL(MemcpyHtoD, Forms<copy_any_way>::blocking, 3)
CALL(MemcpyDtoH, Forms<copy_any_way>::blocking, 3)
CALL(MemcpyDtoD, Forms<copy_any_way>::blocking, 3)
CALL(MemcpyHtoDAsync, Forms<copy_any_way>::async, 4)
CALL(MemcpyDtoHAsync, Forms<copy_any_way>::async, 4)
CALL(MemcpyDtoDAsync, Forms<copy_any_way>::async, 4)
CALL(MemsetD8, Forms<fill_with<std::uint8_t>>::blocking, 3)
CALL(MemsetD16, Forms<fill_with<std::uint16_t>>::blocking, 3)
CALL(MemsetD32, Forms<fill_with<std::uint32_t>>::blocking, 3)
CALL(MemsetD8Async, Forms<fill_with<std::uint8_t>>::async, 4)
CALL(MemsetD16Async, Forms<fill_with<std::uint16_t>>::async, 4)
CALL(MemsetD32Async, Forms<fill_with<std::uint32_t>>::async, 4)

ON_STREAM(LaunchCooperativeKernel, launch_cooperative_kernel, 6)
CALL(ExtLaunchKernel, launch_between_events, 9)
CALL(FuncGetAttributes, get_function_attributes, 2)
CALL(FuncGetAttribute, get_function_attribute, 3)
CALL(GetFuncBySymbol, get_function_by_symbol, 2)
CALL(OccupancyMaxPotentialBlockSize, get_best_block, 5)

// The options, flags and tables that some of these take last change nothing here.
CALL(ModuleLoad, load_file, 2)
CALL(ModuleLoadData, load_image, 2)
CALL(ModuleLoadDataEx, load_image, 2)
CALL(ModuleUnload, unload_module, 1)
CALL(ModuleGetFunction, get_module_function, 3)
CALL(ModuleGetGlobal, get_module_variable, 4)
CALL(ModuleLaunchKernel, launch_module_kernel, 11)
CALL(ModuleLaunchCooperativeKernel, launch_cooperative_module_kernel, 10)
CALL(ExtModuleLaunchKernel, launch_threads, 13)
CALL(HccModuleLaunchKernel, launch_threads, 13)
CALL(ModuleOccupancyMaxActiveBlocksPerMultiprocessor, get_resident_blocks, 4)
CALL(ModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, get_resident_blocks_with_flags, 5)
CALL(ModuleOccupancyMaxPotentialBlockSize, get_best_block, 5)
CALL(ModuleOccupancyMaxPotentialBlockSizeWithFlags, get_best_block, 5)

ON_STREAM(StreamGetCaptureInfo, get_capture_id, 3)
ON_STREAM(StreamGetCaptureInfo_v2, get_capture_info, 6)
CALL(StreamUpdateCaptureDependencies, update_capture, 4)
CALL(GraphGetEdges, get_plain_edges, 4)
CALL(GraphNodeGetDependencies, get_plain_dependencies, 3)
CALL(GraphNodeGetDependentNodes, get_plain_dependents, 3)
CALL(GraphAddDependencies, add_plain_edges, 4)
CALL(GraphRemoveDependencies, remove_plain_edges, 4)
CALL(GraphInstantiate, instantiate_with_log, 5)
CALL(GraphInstantiateWithParams, instantiate_with_parameters, 3)
CALL(GraphExecUpdate, update_executable, 4)
CALL(GraphAddKernelNode, Forms<kernel_node>::add, 5)
CALL(GraphKernelNodeGetParams, get_kernel_node, 2)
CALL(GraphKernelNodeSetParams, Forms<kernel_node>::set, 2)
CALL(GraphExecKernelNodeSetParams, Forms<kernel_node>::set_instance, 3)
CALL(GraphKernelNodeCopyAttributes, copy_attributes_to, 2)
CALL(GraphAddMemsetNode, Forms<fill_node>::add, 5)
CALL(GraphMemsetNodeGetParams, get_fill_node, 2)
CALL(GraphMemsetNodeSetParams, Forms<fill_node>::set, 2)
CALL(GraphExecMemsetNodeSetParams, Forms<fill_node>::set_instance, 3)

#include "refused_hip.inc"

FATAL(hipApiName)
FATAL(hipGetCmdName)
FATAL(hiprtcGetErrorString)
FATAL(__hipGetPCH)
FATAL(__gnu_f2h_ieee)
FATAL(__gnu_h2f_ieee)

// Older headers declare these as C++.
GPUSIM_REFUSE(_Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc)
GPUSIM_REFUSE(_Z23hipDestroySurfaceObjectP13__hip_surface)
GPUSIM_EXPORT(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j, Plain,
              launch_threads, 13)
GPUSIM_EXPORT(_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_, Plain,
              launch_threads, 13)

// What clang's code calls.
GPUSIM_EXPORT(__hipPushCallConfiguration, Local, push_configuration, 4)
GPUSIM_EXPORT(__hipPopCallConfiguration, Local, pop_configuration, 4)

extern "C" {

Module* __hipRegisterFatBinary(const FatbinWrapper* wrapper) { return register_bundle(*wrapper); }
void __hipUnregisterFatBinary(Module* module) { unregister_module(module); }

// The last arguments of these repeat what the code object says.
void __hipRegisterFunction(Module* module, const void* host_function, const char*, const char* symbol) {
  register_function(module, host_function, symbol);
}

void __hipRegisterVar(Module* module, const void* host_variable, const char*, const char* symbol) {
  register_variable(module, host_variable, symbol);
}

// The references are variables; the calls that would bind them are refused.
[[gnu::alias("__hipRegisterVar")]] decltype(__hipRegisterVar) __hipRegisterTexture, __hipRegisterSurface;

// The program goes on to use the variable whatever the result.
void __hipRegisterManagedVar(Module* module, void** pointer, const void*, const char* symbol) {
  const Error error = enter({"__hipRegisterManagedVar", kLibrary, CallKind::Query},
                            [&] { add_managed_variable(module, pointer, symbol); });
  if (error != Error::Success)
    end_program(std::string("the managed variable ") + symbol + " cannot be loaded: " + error_text(error));
}

Error hipGetLastError() { return take_error(); }
Error hipExtGetLastError() { return take_last_result(); }
Error hipPeekAtLastError() { return peek_error(); }
const char* hipGetErrorName(Error error) { return error_name(error); }
const char* hipGetErrorString(Error error) { return error_text(error); }
int hipGetStreamDeviceId(Stream*) { return 0; }

const char* hipKernelNameRef(const void* function) {
  const char* name = nullptr;
  enter({"hipKernelNameRef", kLibrary, CallKind::Query}, [&] { get_function_name(&name, function); });
  return name;
}
[[gnu::alias("hipKernelNameRef")]] decltype(hipKernelNameRef) hipKernelNameRefByPtr;

PlainChannelFormat hipCreateChannelDesc(int x, int y, int z, int w, int kind) { return {x, y, z, w, kind}; }

}  // extern "C"

}  // namespace gpusim::runtime::hip
