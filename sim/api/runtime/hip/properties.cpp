#include "sim/api/runtime/hip/properties.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/field_writer.hpp"
#include "sim/api/runtime/core/memory.hpp"
#include "sim/api/runtime/hip/version.hpp"

namespace gpusim::runtime::hip {
namespace {

constexpr int kLastSharedAttribute = 91, kFirstAmdAttribute = 10000, kLastAmdAttribute = 10017;
// hipDeviceArch_t: all but funnel shifts, the barriers that count, surfaces and dynamic parallelism.
constexpr unsigned kArchFeatures = 0x97FF;

enum DeviceAttribute : int {
#define ATTRIBUTE(number, name, value) k##name = (number),
#include "sim/api/runtime/hip/attributes.def"
#undef ATTRIBUTE
};

int attribute_value(int attribute) {
  const protocol::DeviceInfo& gpu = device_info();
  switch (attribute) {
#define ATTRIBUTE(number, name, value) \
  case number:                         \
    return static_cast<int>(value);
#include "sim/api/runtime/hip/attributes.def"
#undef ATTRIBUTE
    default: return 0;
  }
}

using PropertyWriter = FieldWriter<DeviceAttribute, attribute_value>;

void put_launch_limits(PropertyWriter& out) {
  out.ints({kMaxThreadsPerBlock, kMaxBlockDimX, kMaxBlockDimY, kMaxBlockDimZ, kMaxGridDimX, kMaxGridDimY, kMaxGridDimZ,
            kClockRate});
}

void put_processor_name(PropertyWriter& out) {
  out.put(device_info().machine_code);
  out.zeros(device_info().name.size() - device_info().machine_code.size(), 1);
}

// The registers that flush the host data path.
void put_null_pointers(PropertyWriter& out) { out.put(std::array<void*, 2>{}); }

void check_limit(Limit limit) {
  require(limit <= Limit::HeapBytes);
  require(limit != Limit::PrintfBytes, Error::UnsupportedLimit);
}

}  // namespace

// The name ends in one figure for the minor version and one for the stepping.
ComputeCapability compute_capability() {
  const std::string name = device_info().machine_code.data();
  if (!name.starts_with("gfx") || name.size() < 6) return {};
  const int figures = std::atoi(name.substr(3, name.size() - 4).c_str());
  return {figures / 10, figures % 10};
}

void get_properties(std::byte* properties, int device) {
  Uuid uuid;
  get_uuid(&uuid, device);
  PropertyWriter out(&at(properties));
  out.put(device_info().name);
  out.put(uuid);
  out.zeros(3);  // Windows' identifiers
  out.put<size_t>(device_info().memory_bytes);
  out.size(kMaxSharedMemoryPerBlock);
  out.ints({kMaxRegistersPerBlock, kWarpSize});
  out.size(kMaxPitch);
  put_launch_limits(out);
  out.size(kTotalConstantMemory);
  out.ints({kComputeCapabilityMajor, kComputeCapabilityMinor});
  out.size(kTextureAlignment);
  out.size(kTexturePitchAlignment);
  out.ints({kDeviceOverlap, kMultiprocessorCount});
  out.zeros(2);  // a time limit for kernels, and whether it is integrated
  out.ints({kCanMapHostMemory});
  out.zeros(1);  // the compute mode
  out.ints({kMaxTexture1DWidth});
  out.zeros(1);  // mipmaps
  out.ints({kMaxTexture1DLinear, kMaxTexture2DWidth, kMaxTexture2DHeight});
  out.zeros(7);  // mipmaps, pitched memory and gathers
  out.ints({kMaxTexture3DWidth, kMaxTexture3DHeight, kMaxTexture3DDepth});
  out.zeros(25);  // cubemaps, layers and surfaces
  out.size(kSurfaceAlignment);
  out.ints({kConcurrentKernels});
  out.zeros(5);  // ECC, the PCI address, and Windows' driver
  out.ints({kAsyncEngineCount, kUnifiedAddressing, kMemoryClockRate, kMemoryBusWidth, kL2CacheSize});
  out.zeros(1);  // the persisting part of L2
  out.ints({kMaxThreadsPerMultiProcessor, kStreamPrioritiesSupported, kGlobalL1CacheSupported, kLocalL1CacheSupported});
  out.size(kSharedMemPerMultiprocessor);
  out.ints({kMaxRegistersPerMultiprocessor, kManagedMemory});
  out.zeros(5);  // boards, the host's atomics, the ratio of precisions, and pageable memory
  out.ints({kConcurrentManagedAccess});
  out.zeros(2);  // preemption, and the host's pointers to registered memory
  out.ints({kCooperativeLaunch});
  out.zeros(1);  // over several GPUs
  out.size(kSharedMemPerBlockOptin);
  out.zeros(2);  // the host's page tables, and its direct access
  out.ints({kMaxBlocksPerMultiProcessor});
  out.zeros(1);        // the window of an access policy
  out.put<size_t>(0);  // reserved shared memory
  out.ints({kHostRegisterSupported});
  out.zeros(3);  // sparse arrays, read-only registration and semaphores
  out.ints({kMemoryPoolsSupported});
  out.zeros(8 + 63 + 32);  // RDMA, sharing between processes and clusters; then two reserved arrays
  put_processor_name(out);
  out.size(kMaxSharedMemoryPerMultiprocessor);
  out.ints({kClockInstructionRate});
  out.put(kArchFeatures);
  put_null_pointers(out);
  out.zeros(6);  // launches over several GPUs, a large BAR and the chip's revision
}

void get_old_properties(std::byte* properties, int device) {
  check_device(device);
  PropertyWriter out(&at(properties));
  out.put(device_info().name);
  out.put<size_t>(device_info().memory_bytes);
  out.size(kMaxSharedMemoryPerBlock);
  out.ints({kMaxRegistersPerBlock, kWarpSize});
  put_launch_limits(out);
  out.ints({kMemoryClockRate, kMemoryBusWidth});
  out.size(kTotalConstantMemory);
  out.ints({kComputeCapabilityMajor, kComputeCapabilityMinor, kMultiprocessorCount, kL2CacheSize,
            kMaxThreadsPerMultiProcessor});
  out.zeros(1);  // the compute mode
  out.ints({kClockInstructionRate});
  out.put(kArchFeatures);
  out.ints({kConcurrentKernels});
  out.zeros(3);  // the PCI address
  out.size(kMaxSharedMemoryPerMultiprocessor);
  out.zeros(1);  // boards
  out.ints({kCanMapHostMemory});
  out.zeros(1);  // the processor as a number, which HIP deprecates
  put_processor_name(out);
  out.zeros(1);  // integrated
  out.ints({kCooperativeLaunch});
  out.zeros(1);  // over several GPUs
  out.ints({kMaxTexture1DLinear, kMaxTexture1DWidth, kMaxTexture2DWidth, kMaxTexture2DHeight, kMaxTexture3DWidth,
            kMaxTexture3DHeight, kMaxTexture3DDepth});
  put_null_pointers(out);
  out.size(kMaxPitch);
  out.size(kTextureAlignment);
  out.size(kTexturePitchAlignment);
  out.zeros(9);  // a time limit, ECC, Windows' driver, launches over several GPUs, a large BAR and the revision
  out.ints({kManagedMemory});
  out.zeros(1);  // the host's direct access
  out.ints({kConcurrentManagedAccess});
  out.zeros(2);  // pageable memory
}

void get_device_attribute(int* value, int attribute, int device) {
  check_device(device);
  require(attribute >= 0);
  if (attribute > (attribute < kFirstAmdAttribute ? kLastSharedAttribute : kLastAmdAttribute))
    refuse("the attribute " + std::to_string(attribute));
  at(value) = attribute_value(attribute);
}

void get_compute_capability(int* major, int* minor, int device) {
  get_device_attribute(major, kComputeCapabilityMajor, device);
  get_device_attribute(minor, kComputeCapabilityMinor, device);
}

void initialize(unsigned flags) { require(flags == 0); }

// As HIP_VERSION counts, for 5.7, 6.4 and 7.0.
void get_version(int* version) {
  at(version) = major_version() == 5 ? 50'700'000 : major_version() == 6 ? 60'400'000 : 70'000'000;
}

void get_limit(size_t* value, Limit limit) {
  check_limit(limit);
  runtime::get_limit(value, limit);
}

void set_limit(Limit limit, size_t value) {
  check_limit(limit);
  runtime::set_limit(limit, value);
}

}  // namespace gpusim::runtime::hip
