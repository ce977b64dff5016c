#include "sim/api/runtime/cuda/properties.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "sim/api/runtime/core/arrays.hpp"
#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/device.hpp"
#include "sim/api/runtime/core/field_writer.hpp"
#include "sim/api/runtime/core/memory.hpp"
#include "sim/api/runtime/core/textures.hpp"

namespace gpusim::runtime::cuda {
namespace {

constexpr int kLastAttribute = 147;
constexpr size_t kWidestLinearTexture = 1 << 28;

enum DeviceAttribute : int {
#define ATTRIBUTE(number, name, value) k##name = (number),
#include "sim/api/runtime/cuda/attributes.def"
#undef ATTRIBUTE
};

int attribute_value(int attribute) {
  const protocol::DeviceInfo& gpu = device_info();
  const char* digits = std::strpbrk(gpu.machine_code.data(), "0123456789");
  const int target = digits != nullptr ? std::atoi(digits) : 0;
  switch (attribute) {
#define ATTRIBUTE(number, name, value) \
  case number:                         \
    return static_cast<int>(value);
#include "sim/api/runtime/cuda/attributes.def"
#undef ATTRIBUTE
    default: return 0;
  }
}

// CUDA 13 dropped some fields, and gave a meaning to some reserved ones. tests/programs/device.cu prints them by name.
void write_properties(std::byte* properties, int device, bool is_12) {
  require(properties != nullptr);
  Uuid uuid;
  get_uuid(&uuid, device);
  FieldWriter<DeviceAttribute, attribute_value> out(properties);
  const auto only_in_12 = [&](DeviceAttribute attribute) {
    if (is_12) out.ints({attribute});
  };
  const auto zeros_only_in_12 = [&] { out.zeros(is_12 ? 1 : 0); };

  out.put(device_info().name);
  out.put(uuid);
  out.zeros(3);  // Windows' identifiers
  out.put<size_t>(device_info().memory_bytes);
  out.size(kMaxSharedMemoryPerBlock);
  out.ints({kMaxRegistersPerBlock, kWarpSize});
  out.size(kMaxPitch);
  out.ints(
      {kMaxThreadsPerBlock, kMaxBlockDimX, kMaxBlockDimY, kMaxBlockDimZ, kMaxGridDimX, kMaxGridDimY, kMaxGridDimZ});
  only_in_12(kClockRate);
  out.size(kTotalConstantMemory);
  out.ints({kComputeCapabilityMajor, kComputeCapabilityMinor});
  out.size(kTextureAlignment);
  out.size(kTexturePitchAlignment);
  only_in_12(kGpuOverlap);
  out.ints({kMultiProcessorCount});
  zeros_only_in_12();  // a time limit for kernels
  out.zeros(1);        // integrated
  out.ints({kCanMapHostMemory});
  zeros_only_in_12();  // the compute mode
  out.ints({kMaxTexture1DWidth});
  out.zeros(1);  // mipmaps
  only_in_12(kMaxTexture1DLinearWidth);
  out.ints({kMaxTexture2DWidth, kMaxTexture2DHeight});
  out.zeros(2);  // mipmaps
  out.ints({kMaxTexture2DLinearWidth, kMaxTexture2DLinearHeight, kMaxTexture2DLinearPitch, kMaxTexture2DGatherWidth,
            kMaxTexture2DGatherHeight, kMaxTexture3DWidth, kMaxTexture3DHeight, kMaxTexture3DDepth,
            kMaxTexture3DWidthAlt, kMaxTexture3DHeightAlt, kMaxTexture3DDepthAlt});
  out.zeros(22);  // cubemaps, layers and surfaces
  out.size(kSurfaceAlignment);
  out.ints({kConcurrentKernels});
  out.zeros(5);  // ECC, the PCI address, and Windows' driver
  out.ints({kAsyncEngineCount, kUnifiedAddressing});
  only_in_12(kMemoryClockRate);
  out.ints({kGlobalMemoryBusWidth, kL2CacheSize, kMaxPersistingL2CacheSize, kMaxThreadsPerMultiProcessor,
            kStreamPrioritiesSupported, kGlobalL1CacheSupported, kLocalL1CacheSupported});
  out.size(kMaxSharedMemoryPerMultiprocessor);
  out.ints({kMaxRegistersPerMultiprocessor, kManagedMemory});
  out.zeros(3);  // boards of several GPUs, and the host's atomics
  only_in_12(kSingleToDoublePrecisionPerfRatio);
  out.zeros(1);  // access to pageable memory
  out.ints(
      {kConcurrentManagedAccess, kComputePreemptionSupported, kCanUseHostPointerForRegisteredMem, kCooperativeLaunch});
  zeros_only_in_12();  // cooperation of several GPUs
  out.size(kMaxSharedMemoryPerBlockOptin);
  out.zeros(2);  // the host's page tables
  out.ints({kMaxBlocksPerMultiprocessor, kMaxAccessPolicyWindowSize});
  out.size(kReservedSharedMemoryPerBlock);
  out.ints({kHostRegisterSupported});
  out.zeros(1);  // sparse arrays
  out.ints({kHostRegisterReadOnlySupported});
  out.zeros(1);  // external semaphores
  out.ints({kMemoryPoolsSupported});
  out.zeros(6);  // RDMA, deferred arrays, and sharing with other processes
  out.ints({kClusterLaunch});
  out.zeros(2);  // unified function pointers, and NUMA
  out.put(is_12 ? 0 : attribute_value(kNumaId));
  out.zeros(61);
}

}  // namespace

void get_driver_version(int* version) { at(version) = kCudaVersion; }

void get_device_attribute(int* value, int attribute, int device) {
  check_device(device);
  require(attribute > 0 && attribute <= kLastAttribute);
  at(value) = attribute_value(attribute);
}

void get_properties_12(std::byte* properties, int device) { write_properties(properties, device, true); }

void get_properties_13(std::byte* properties, int device) { write_properties(properties, device, false); }

void get_compute_capability(int* major, int* minor, int device) {
  get_device_attribute(major, kComputeCapabilityMajor, device);
  get_device_attribute(minor, kComputeCapabilityMinor, device);
}

void get_widest_linear_texture(size_t* texels, const ChannelFormat* format, int device) {
  check_device(device);
  texel_bytes_of(at(format));
  at(texels) = kWidestLinearTexture;
}

}  // namespace gpusim::runtime::cuda
