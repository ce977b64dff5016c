// Holds the stand-ins' own declarations against the toolkit's headers. It only has to compile.
#include <cuda_runtime.h>
#include <fatbinary_section.h>

#include "sim/api/runtime/core/device.hpp"
#include "sim/api/runtime/core/functions.hpp"
#include "sim/api/runtime/core/managed.hpp"
#include "sim/api/runtime/core/pools.hpp"
#include "sim/api/runtime/cuda/abi.hpp"

using namespace gpusim::runtime;
using namespace gpusim::runtime::cuda;

#define SIZE(Ours, Theirs) static_assert(sizeof(Ours) == sizeof(Theirs) && alignof(Ours) == alignof(Theirs))
// For structs that end in reserved fields, or have grown.
#define PREFIX(Ours, Theirs) static_assert(sizeof(Ours) <= sizeof(Theirs))
#define FIELD(Ours, ours, Theirs, theirs) \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && sizeof(Ours{}.ours) == sizeof(Theirs{}.theirs))
#define SAME(ours, theirs) static_assert(static_cast<int>(ours) == static_cast<int>(theirs))

SIZE(Dim3, dim3);
SIZE(Extent, cudaExtent);
SIZE(Position, cudaPos);
SIZE(Location, cudaMemLocation);
SIZE(PoolAccess, cudaMemAccessDesc);
SIZE(EdgeData, cudaGraphEdgeData);
SIZE(HostNodeParameters, cudaHostNodeParams);
SIZE(BatchAttributes, cudaMemcpyAttributes);
SIZE(FatbinWrapper, __fatBinC_Wrapper_t);
FIELD(FatbinWrapper, linked, __fatBinC_Wrapper_t, filename_or_fatbins);
SIZE(PitchedPointer, cudaPitchedPtr);
FIELD(PitchedPointer, height, cudaPitchedPtr, ysize);
SIZE(ChannelFormat, cudaChannelFormatDesc);
FIELD(ChannelFormat, kind, cudaChannelFormatDesc, f);

SIZE(CopyParameters, cudaMemcpy3DParms);
FIELD(CopyParameters, from.position, cudaMemcpy3DParms, srcPos);
FIELD(CopyParameters, to.pitched, cudaMemcpy3DParms, dstPtr);
FIELD(CopyParameters, direction, cudaMemcpy3DParms, kind);
SIZE(PeerCopyParameters, cudaMemcpy3DPeerParms);
FIELD(PeerCopyParameters, to_device, cudaMemcpy3DPeerParms, dstDevice);
SIZE(BatchCopy, cudaMemcpy3DBatchOp);
FIELD(BatchCopy, to.place, cudaMemcpy3DBatchOp, dst.op.array.offset);
FIELD(BatchCopy, from.place.y, cudaMemcpy3DBatchOp, src.op.ptr.layerHeight);
FIELD(BatchCopy, source_order, cudaMemcpy3DBatchOp, srcAccessOrder);
SIZE(FillParameters, cudaMemsetParams);
FIELD(FillParameters, element_bytes, cudaMemsetParams, elementSize);
SIZE(PoolProperties, cudaMemPoolProps);
FIELD(PoolProperties, most_bytes, cudaMemPoolProps, maxSize);
PREFIX(PointerAttributes, cudaPointerAttributes);
FIELD(PointerAttributes, on_host, cudaPointerAttributes, hostPointer);

PREFIX(TextureResource, cudaResourceDesc);
FIELD(TextureResource, memory, cudaResourceDesc, res.array.array);
FIELD(TextureResource, width, cudaResourceDesc, res.linear.sizeInBytes);
FIELD(TextureResource, pitch, cudaResourceDesc, res.pitch2D.pitchInBytes);
PREFIX(TextureSampling, cudaTextureDesc);
FIELD(TextureSampling, normalizes_values, cudaTextureDesc, readMode);
FIELD(TextureSampling, border, cudaTextureDesc, borderColor);
FIELD(TextureSampling, normalizes_coordinates, cudaTextureDesc, normalizedCoords);

PREFIX(FunctionAttributes, cudaFuncAttributes);
FIELD(FunctionAttributes, registers, cudaFuncAttributes, numRegs);
FIELD(FunctionAttributes, cluster.z, cudaFuncAttributes, requiredClusterDepth);
FIELD(FunctionAttributes, allows_large_clusters, cudaFuncAttributes, nonPortableClusterSizeAllowed);
SIZE(Attribute, cudaLaunchAttribute);
FIELD(Attribute, value, cudaLaunchAttribute, val);
SIZE(LaunchConfiguration, cudaLaunchConfig_t);
FIELD(LaunchConfiguration, attribute_count, cudaLaunchConfig_t, numAttrs);

SIZE(KernelNodeParameters, cudaKernelNodeParams);
FIELD(KernelNodeParameters, shared_bytes, cudaKernelNodeParams, sharedMemBytes);
SIZE(AllocationNodeParameters, cudaMemAllocNodeParams);
FIELD(AllocationNodeParameters, pointer, cudaMemAllocNodeParams, dptr);
FIELD(CopyNodeParameters, copy, cudaMemcpyNodeParams, copyParams);
SIZE(UpdateReport, cudaGraphExecUpdateResultInfo);
SIZE(InstantiateParameters, cudaGraphInstantiateParams);
static_assert(sizeof(NodeParameters) == offsetof(cudaGraphNodeParams, kernel));

SAME(Direction::Inferred, cudaMemcpyDefault);
SAME(ChannelKind::None, cudaChannelFormatKindNone);
SAME(ResourceKind::Pitched, cudaResourceTypePitch2D);
SAME(AddressMode::Border, cudaAddressModeBorder);
SAME(LocationKind::NearestHostNuma, cudaMemLocationTypeHostNumaCurrent);
SAME(AttributeId::SharedCarveout, cudaLaunchAttributePreferredSharedMemoryCarveout);
SAME(CaptureMode::Relaxed, cudaStreamCaptureModeRelaxed);
SAME(NodeType::RecordEvent, cudaGraphNodeTypeEventRecord);
SAME(NodeType::Free, cudaGraphNodeTypeMemFree);
SAME(UpdateResult::NodeTypeChanged, cudaGraphExecUpdateErrorNodeTypeChanged);
SAME(Limit::PersistingL2Bytes, cudaLimitPersistingL2CacheSize);
SAME(FunctionAttribute::ClusterScheduling, cudaFuncAttributeClusterSchedulingPolicyPreference);
SAME(Advice::UnsetAccessedBy, cudaMemAdviseUnsetAccessedBy);
SAME(RangeAttribute::LastPrefetchLocationId, cudaMemRangeAttributeLastPrefetchLocationId);
SAME(PoolAttribute::MostUsed, cudaMemPoolAttrUsedMemHigh);
SAME(GraphMemoryAttribute::MostReserved, cudaGraphMemAttrReservedMemHigh);

#define ATTRIBUTE(number, name, value) SAME(number, cudaDevAttr##name);
#include "sim/api/runtime/cuda/attributes.def"
