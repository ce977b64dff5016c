// What libcudart.so.12 and libcudart.so.13 both export.
#include "sim/api/runtime/cuda/driver_calls.hpp"
#include "sim/api/runtime/cuda/errors.hpp"
#include "sim/api/runtime/cuda/export.hpp"
#include "sim/api/runtime/cuda/registration.hpp"

namespace gpusim::runtime::cuda {

#include "sim/api/runtime/core/common_calls.def"

LOCAL(DriverGetVersion, get_driver_version, 1)
QUERY(InitDevice, initialize_device, 3)
QUERY(DeviceGetAttribute, get_device_attribute, 3)
QUERY(DeviceGetP2PAttribute, get_peer_attribute, 4)
QUERY(DeviceGetTexture1DLinearMaxWidth, get_widest_linear_texture, 3)
CALL(CtxResetPersistingL2Cache, accept_hint, 0)

CALL(HostAlloc, allocate_pinned_with_flags, 3)
CALL(PointerGetAttributes, get_pointer_attributes, 2)
BLOCKING(MemcpyArrayToArray, Forms<copy_between_arrays>::blocking, 8)
BLOCKING(Memcpy3DPeer, Forms<copy_3d_peer>::blocking, 1)
ON_STREAM(Memcpy3DPeerAsync, Forms<copy_3d_peer>::async, 2)
ON_STREAM(MemcpyToArrayAsync, Forms<copy_to_array>::async, 7)
ON_STREAM(MemcpyFromArrayAsync, Forms<copy_from_array>::async, 7)

ON_STREAM(LaunchCooperativeKernel, launch_cooperative_kernel, 6)
CALL(GetKernel, get_kernel, 2)
CALL(GetFuncBySymbol, get_kernel, 2)
CALL(FuncGetName, get_function_name, 2)
CALL(FuncGetParamInfo, get_parameter_place, 4)
CALL(FuncGetAttributes, get_function_attributes, 2)
CALL(KernelSetAttributeForDevice, set_kernel_attribute, 4)
CALL(OccupancyMaxActiveClusters, get_resident_clusters, 3)
CALL(OccupancyMaxPotentialClusterSize, get_largest_cluster, 3)

CALL(GraphInstantiate, instantiate, 3)
ON_STREAM(GraphInstantiateWithParams, instantiate_with_parameters, 3)
CALL(GraphExecUpdate, update_executable, 3)
CALL(GraphAddKernelNode, Forms<kernel_launch>::add, 5)
CALL(GraphKernelNodeGetParams, get_kernel_node, 2)
CALL(GraphKernelNodeSetParams, Forms<kernel_launch>::set, 2)
CALL(GraphExecKernelNodeSetParams, Forms<kernel_launch>::set_instance, 3)
CALL(GraphKernelNodeCopyAttributes, copy_node_attributes, 2)
CALL(GraphAddMemsetNode, Forms<fill_elements>::add, 5)
CALL(GraphMemsetNodeGetParams, get_fill_node, 2)
CALL(GraphMemsetNodeSetParams, Forms<fill_elements>::set, 2)
CALL(GraphExecMemsetNodeSetParams, Forms<fill_elements>::set_instance, 3)
CALL(GraphNodeSetParams, Forms<any_operation>::set, 2)
CALL(GraphExecNodeSetParams, Forms<any_operation>::set_instance, 3)

#include "refused_runtime.inc"

// What nvcc's code calls.
GPUSIM_EXPORT(__cudaPushCallConfiguration, Local, push_configuration, 4)
GPUSIM_EXPORT(__cudaPopCallConfiguration, Local, pop_configuration, 4)
GPUSIM_EXPORT(__cudaGetKernel, Local, get_kernel_unchecked, 2)
GPUSIM_EXPORT(__cudaLaunchKernel, Plain, launch_kernel, 6)
GPUSIM_EXPORT(__cudaLaunchKernel_ptsz, PerThread, launch_kernel, 6)

extern "C" {

Module* __cudaRegisterFatBinary(const FatbinWrapper* wrapper) { return register_fatbin(*wrapper); }
void __cudaRegisterFatBinaryEnd(Module*) {}
void __cudaUnregisterFatBinary(Module* module) { unregister_module(module); }

// The last arguments of these three repeat what the fatbin says.
void __cudaRegisterFunction(Module* module, const void* host_function, const char*, const char* symbol) {
  register_function(module, host_function, symbol);
}

void __cudaRegisterVar(Module* module, const void* host_variable, const char*, const char* symbol) {
  register_variable(module, host_variable, symbol);
}

void __cudaRegisterManagedVar(Module* module, void** pointer, const char*, const char* symbol) {
  register_managed_variable(module, pointer, symbol);
}

// Before the host first uses a managed variable. The program goes on to use it whatever the result.
char __cudaInitModule(Module* module) {
  const Error error = enter({"__cudaInitModule", kLibrary, CallKind::Query}, [&] { load_module(module); });
  if (error != Error::Success && error != Error::NotPermitted) {
    end_program(std::string("the program's managed variables cannot be loaded: ") + runtime_error_text(error));
  }
  return static_cast<char>(error == Error::Success);
}

Error cudaGetLastError() { return take_last_error(); }
Error cudaPeekAtLastError() { return peek_last_error(); }
const char* cudaGetErrorName(Error error) { return runtime_error_name(error); }
const char* cudaGetErrorString(Error error) { return runtime_error_text(error); }

PlainChannelFormat cudaCreateChannelDesc(int x, int y, int z, int w, int kind) { return {x, y, z, w, kind}; }

Error cudaGetDriverEntryPointByVersion(const char* name, void** function, int version, std::uint64_t flags,
                                       LookupResult* result) {
  return cuGetProcAddress_v2(name, function, version, flags, result);
}

Error cudaGetDriverEntryPoint(const char* name, void** function, std::uint64_t flags, LookupResult* result) {
  return cuGetProcAddress_v2(name, function, kRuntimeVersion, flags, result);
}

// None of the driver's calls that work here uses the null stream.
[[gnu::alias("cudaGetDriverEntryPointByVersion")]] decltype(cudaGetDriverEntryPointByVersion)
    cudaGetDriverEntryPointByVersion_ptsz;
[[gnu::alias("cudaGetDriverEntryPoint")]] decltype(cudaGetDriverEntryPoint) cudaGetDriverEntryPoint_ptsz;

Error cudaRuntimeGetVersion(int* version) {
  return enter({"cudaRuntimeGetVersion", kLibrary, CallKind::Local}, [&] { at(version) = kRuntimeVersion; });
}

}  // extern "C"

}  // namespace gpusim::runtime::cuda
