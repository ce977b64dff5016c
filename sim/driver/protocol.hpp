// What a stand-in runtime, inside the user's program, asks of the driver, inside `gpusim exec`.
//
// Each process has one stream socket, and a GPU of its own behind it. It sends a RequestHeader, the request and a
// payload, and reads a ReplyHeader, the request's Reply, a payload and what kernels printed. The driver does each thing
// at once; streams, events and graphs are the runtime's.
#pragma once

#include <array>
#include <cstdint>

#include "isa/ir/dim3.hpp"
#include "isa/ir/texture_shape.hpp"
#include "isa/ir/types.hpp"

namespace gpusim::sim::protocol {

// Holds the socket's name in Linux's abstract namespace, without the leading zero.
inline constexpr const char* kSocketVariable = "GPUSIM_SOCKET";
// Raised with every change to this file.
inline constexpr std::uint32_t kVersion = 4;
// Of one Write or Read.
inline constexpr std::uint64_t kMostCopyBytes = 4 << 20;

enum class Call : std::uint32_t {
  Open,
  Reset,
  Complain,
  ExplainRefusal,
  AddModule,
  FindKernel,
  FindVariable,
  Allocate,
  Free,
  QueryMemory,
  Write,
  Read,
  Copy,
  Fill,
  SetHeap,
  AddTexture,
  RemoveTexture,
  EncodeTensorMap,
  QueryOccupancy,
  Launch
};

// The driver has told the user the cause of NoCode, NotSupported and every fault.
enum class Status : std::uint32_t {
  Ok,
  InvalidValue,
  OutOfMemory,
  NoCode,  // for this GPU
  NotFound,
  NotSupported,
  OutOfResources,  // no block of the launch fits
  Stop,            // the launch is captured, and the program is to end with status 0
  // The faults of a kernel.
  IllegalAddress,
  MisalignedAddress,
  Assertion,
  Endless,
  OtherFault
};

struct RequestHeader {
  Call call{};
  std::uint64_t payload_bytes = 0;
};

// The Reply follows whatever the status.
struct ReplyHeader {
  Status status{};
  std::uint64_t payload_bytes = 0;
  std::uint64_t printed_bytes = 0;
};

struct Nothing {};
enum class Vendor : std::uint32_t { Nvidia, Amd };
enum class ModuleHandle : std::uint32_t {};
enum class KernelHandle : std::uint32_t {};

// From the architecture file. Sizes are bytes.
struct DeviceInfo {
  std::array<char, 256> name{};
  std::array<char, 32> machine_code{};  // such as sm_90 or gfx90a
  std::int32_t sms = 0, wave_size = 0, clock_khz = 0;
  std::int32_t threads_per_block = 0, threads_per_sm = 0, blocks_per_sm = 0, registers_per_sm = 0;
  isa::Dim3 largest_block, largest_grid;
  std::int32_t shared_per_sm = 0, shared_per_block = 0, shared_per_block_opt_in = 0, reserved_shared_per_block = 0;
  std::int32_t l2_bytes = 0, memory_bus_bits = 0, memory_clock_khz = 0;
  std::int32_t cluster_blocks = 0, portable_cluster_blocks = 0;  // 0 without clusters
  bool has_samplers = false;
  std::uint64_t memory_bytes = 0;
  // For the times of copies.
  double launch_us = 0, dram_gb_per_s = 0, host_gb_per_s = 0, host_latency_us = 0;
};

// The first request. Its ReplyHeader brings a file descriptor, by SCM_RIGHTS: memory that the host shares lies in that
// file at the offset of its device address, in pages of its own.
struct Open {
  static constexpr Call kCall = Call::Open;
  using Reply = DeviceInfo;
  std::uint32_t version = kVersion;
  Vendor vendor{};
};

// Frees all memory and textures, and gives variables their first contents. Handles of modules and kernels stay.
struct Reset {
  static constexpr Call kCall = Call::Reset;
  using Reply = Nothing;
};

// Payload: a sentence for the user, on something that gpusim cannot do. Each is shown once.
struct Complain {
  static constexpr Call kCall = Call::Complain;
  using Reply = Nothing;
};

// Payload: why the runtime refuses a launch, as the vendor's would. Programs often miss the error.
struct ExplainRefusal {
  static constexpr Call kCall = Call::ExplainRefusal;
  using Reply = Nothing;
  KernelHandle kernel{};
};

// Payload: the path of the executable or library, then its fatbin or its bundle of code objects, and after separate
// compilation the fatbin of each file that was linked. Each of these follows its size, a std::uint64_t.
struct AddModule {
  static constexpr Call kCall = Call::AddModule;
  using Reply = ModuleHandle;
};

struct KernelInfo {
  KernelHandle kernel{};
  std::int32_t registers = 0, static_shared_bytes = 0, local_bytes = 0, constant_bytes = 0;
  std::int32_t most_threads = 0;                   // of a block, by its bounds and its registers
  std::int32_t binary_target = 0, ptx_target = 0;  // such as 90; 0 for AMD
  isa::Dim3 required_block{0, 0, 0}, required_cluster{0, 0, 0};
  std::int32_t most_cluster_blocks = 0;  // 0 if it does not say
  bool needs_cluster = false;
  bool has_thread_bound = false;
};

struct Parameter {
  std::uint32_t offset = 0, bytes = 0;
};

// Payload: the symbol. The reply's payload is a Parameter for each.
struct FindKernel {
  static constexpr Call kCall = Call::FindKernel;
  using Reply = KernelInfo;
  ModuleHandle module{};
};

struct Range {
  std::uint64_t address = 0, bytes = 0;
};

// Payload: the symbol.
struct FindVariable {
  static constexpr Call kCall = Call::FindVariable;
  using Reply = Range;
  ModuleHandle module{};
  bool is_shared_with_host = false;
};

// The memory is zero. A wanted address that cannot be had gives InvalidValue.
struct Allocate {
  static constexpr Call kCall = Call::Allocate;
  using Reply = std::uint64_t;
  std::uint64_t bytes = 0;
  std::uint64_t wanted_address = 0;
  bool is_shared_with_host = false;
  bool counts_as_used = true;  // pinned and managed memory can exceed the GPU's
};

struct Free {
  static constexpr Call kCall = Call::Free;
  using Reply = Nothing;
  std::uint64_t address = 0;
};

struct MemoryInfo {
  Range around;  // the allocation or variable that holds the address; empty if none does
  std::uint64_t free_bytes = 0;
};

struct QueryMemory {
  static constexpr Call kCall = Call::QueryMemory;
  using Reply = MemoryInfo;
  std::uint64_t address = 0;
};

// Where the rows of a copy lie. They must be within one allocation or variable.
struct Rows {
  std::uint64_t address = 0, pitch = 0;
};
struct Extent {
  std::uint64_t row_bytes = 0, rows = 1;
};

// Payload: the rows, packed.
struct Write {
  static constexpr Call kCall = Call::Write;
  using Reply = Nothing;
  Rows to;
  Extent extent;
};

// The reply's payload is the rows, packed.
struct Read {
  static constexpr Call kCall = Call::Read;
  using Reply = Nothing;
  Rows from;
  Extent extent;
};

struct Copy {
  static constexpr Call kCall = Call::Copy;
  using Reply = Nothing;
  Rows to, from;
  Extent extent;
};

struct Fill {
  static constexpr Call kCall = Call::Fill;
  using Reply = Nothing;
  Rows to;
  Extent extent;
  std::uint32_t value = 0;
  std::uint32_t element_bytes = 1;  // 1, 2 or 4
};

// InvalidValue once a kernel has used the heap.
struct SetHeap {
  static constexpr Call kCall = Call::SetHeap;
  using Reply = Nothing;
  std::uint64_t bytes = 0;
};

// The reply is the handle that kernels take. An array is an allocation whose rows and slices follow one another.
struct AddTexture {
  static constexpr Call kCall = Call::AddTexture;
  using Reply = std::uint64_t;
  Rows texels;
  isa::Type channel = isa::Type::F32;
  isa::TextureShape shape;
};

struct RemoveTexture {
  static constexpr Call kCall = Call::RemoveTexture;
  using Reply = Nothing;
  std::uint64_t handle = 0;
};

// Payload: a sim::TensorMap. InvalidValue where NVIDIA's driver would refuse it.
struct EncodeTensorMap {
  static constexpr Call kCall = Call::EncodeTensorMap;
  using Reply = std::array<std::uint32_t, 32>;
};

struct Shape {
  isa::Dim3 grid, block;
  std::uint32_t shared_bytes = 0;  // dynamic
  isa::Dim3 cluster{0, 0, 0};      // zeros for the kernel's own, or none
};

struct Residency {
  std::int32_t blocks_per_sm = 0;
  std::int32_t clusters = 0;  // on the whole GPU
};

struct QueryOccupancy {
  static constexpr Call kCall = Call::QueryOccupancy;
  using Reply = Residency;
  KernelHandle kernel{};
  Shape shape;
  std::int32_t carve_out_percent = 100;  // of the most shared memory, as the kernel prefers it
};

struct Duration {
  double microseconds = 0;
  double share_of_gpu = 1;  // of its places for blocks; other streams' kernels can run in the rest
};

// Payload: the arguments, one after another with no padding. The runtime has checked the shape.
struct Launch {
  static constexpr Call kCall = Call::Launch;
  using Reply = Duration;
  KernelHandle kernel{};
  Shape shape;
  bool has_other_threads = false;  // which go on while this one waits
};

}  // namespace gpusim::sim::protocol
