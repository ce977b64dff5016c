// What only libcudart.so.12 exports, or exports with other arguments.
#include "sim/api/runtime/cuda/export.hpp"

namespace gpusim::runtime::cuda {

const int kRuntimeVersion = 12090;
const Library kLibrary{protocol::Vendor::Nvidia, Error::InvalidConfiguration};

QUERY(GetDeviceProperties_v2, get_properties_12, 2)
QUERY(ThreadExit, reset_device, 0)
CALL(ThreadSynchronize, synchronize_device, 0)
CALL(ThreadGetLimit, get_limit, 2)
CALL(ThreadSetLimit, set_limit, 2)
CALL(ThreadGetCacheConfig, get_cache_preference, 1)
CALL(ThreadSetCacheConfig, set_cache_preference, 1)
CALL(EventElapsedTime_v2, get_elapsed_time, 3)

CALL(MemAdvise, advise_for_device, 4)
CALL(MemAdvise_v2, advise, 4)
ON_STREAM(MemPrefetchAsync, prefetch_to_device, 4)
ON_STREAM(MemPrefetchAsync_v2, prefetch, 5)
ON_STREAM(MemcpyBatchAsync, copy_batch_12, 9)
ON_STREAM(Memcpy3DBatchAsync, copy_3d_batch_12, 5)

ON_STREAM(StreamGetCaptureInfo_v2, get_capture_info, 6)
ON_STREAM(StreamGetCaptureInfo_v3, get_capture_info_with_edges, 7)
ON_STREAM(StreamUpdateCaptureDependencies, update_capture, 4)
ON_STREAM(StreamUpdateCaptureDependencies_v2, update_capture_with_edges, 5)
CALL(GraphAddNode, add_any_plain_node, 5)
CALL(GraphAddNode_v2, add_any_node, 6)
CALL(GraphGetEdges, get_plain_edges, 4)
CALL(GraphGetEdges_v2, get_edges, 5)
CALL(GraphNodeGetDependencies, get_plain_dependencies, 3)
CALL(GraphNodeGetDependencies_v2, get_dependencies, 4)
CALL(GraphNodeGetDependentNodes, get_plain_dependents, 3)
CALL(GraphNodeGetDependentNodes_v2, get_dependents, 4)
CALL(GraphAddDependencies, add_plain_edges, 4)
CALL(GraphAddDependencies_v2, add_edges, 5)
CALL(GraphRemoveDependencies, remove_plain_edges, 4)
CALL(GraphRemoveDependencies_v2, remove_edges, 5)

// CUDA 12's headers rename these to their second versions.
GPUSIM_REFUSE(cudaGetDeviceProperties)
GPUSIM_REFUSE(cudaStreamGetCaptureInfo)
GPUSIM_REFUSE(cudaStreamGetCaptureInfo_ptsz)

}  // namespace gpusim::runtime::cuda
