// What only libcudart.so.13 exports, or exports with other arguments.
#include "sim/api/runtime/cuda/export.hpp"

namespace gpusim::runtime::cuda {

const int kRuntimeVersion = kCudaVersion;
const Library kLibrary{protocol::Vendor::Nvidia, Error::InvalidValue};

QUERY(GetDeviceProperties, get_properties_13, 2)

CALL(MemAdvise, advise, 4)
ON_STREAM(MemPrefetchAsync, prefetch, 5)
ON_STREAM(MemPrefetchBatchAsync, prefetch_batch, 8)
ON_STREAM(MemcpyBatchAsync, copy_batch, 8)
ON_STREAM(Memcpy3DBatchAsync, copy_3d_batch, 4)
CALL(MemGetDefaultMemPool, get_default_pool_at, 3)
CALL(MemGetMemPool, get_current_pool_at, 3)
CALL(MemSetMemPool, set_current_pool_at, 3)

ON_STREAM(StreamGetCaptureInfo, get_capture_info_with_edges, 7)
ON_STREAM(StreamUpdateCaptureDependencies, update_capture_with_edges, 5)
CALL(GraphAddNode, add_any_node, 6)
CALL(GraphGetEdges, get_edges, 5)
CALL(GraphNodeGetDependencies, get_dependencies, 4)
CALL(GraphNodeGetDependentNodes, get_dependents, 4)
CALL(GraphAddDependencies, add_edges, 5)
CALL(GraphRemoveDependencies, remove_edges, 5)

}  // namespace gpusim::runtime::cuda
