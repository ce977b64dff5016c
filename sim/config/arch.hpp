// A whole GPU as data; docs/reference/architecture-files.md describes every field. Sizes are bytes. Times are core
// cycles, and those that are reals may be fractions of one.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "isa/target/target.hpp"
#include "sim/config/cycles.hpp"

namespace gpusim::sim {

inline constexpr int kMostSimds = 8;    // of an SM
inline constexpr int kMostSectors = 4;  // of a line
inline constexpr int kMostQueued = 63;  // instructions in front of a memory pipe

// Whose words reports use: warp, SM and local memory, or wave, CU and scratch.
enum class Vocabulary : std::uint8_t { Nvidia, Amd };

// How far the timing figures can be trusted.
enum class Validation : std::uint8_t { Measured, Published, Estimated };

// What the driver and the vendor's compiler refuse, whatever the SM has room for. 0 is no limit.
struct LaunchLimits {
  std::int64_t grid_x = 0;
  std::int64_t grid_yz = 0;
  std::int64_t block_z = 0;
  std::int64_t threads_along_axis = 0;  // of the whole grid
  // Of static shared memory; more than this in all needs the program's opt-in.
  std::int64_t static_shared_bytes = 0;
};

struct DispatchTiming {
  Cycles launch_overhead;
  // From a block's retirement until its successor starts.
  Cycles block_latency{1};
  // The least time between two blocks or waves, over the whole GPU and on one SM.
  double block_interval = 0;
  double wave_interval = 0;
  double sm_block_interval = 0;
  double sm_wave_interval = 0;
  // A block that fills every SIMD alike starts one SIMD further on than the block before.
  bool rotates_simds = false;
  // Block b runs on die b modulo this, even if another die is idle. SM s lies on die s modulo this.
  int dies = 1;
};

struct IssueTiming {
  std::string scheduler;
  // The waves that the two-level scheduler prefers to stay among.
  int group_waves = 4;
  // The least time between two instructions of one SIMD, and of one wave.
  Cycles simd_interval{1};
  Cycles wave_interval{1};
  // What a branch waits for its predicate on top of the comparison's latency.
  Cycles predicate_to_branch;
  Cycles branch_not_taken;
  // 0 banks: operands never conflict.
  int register_banks = 0;
  int bank_ports = 1;
  bool operand_reuse = false;
  // Where the banks that the vendor's compiler picks are not ours to know: the mean cycles lost by an instruction that
  // reads two, or three, registers from them.
  double two_operand_stall = 0;
  double three_operand_stall = 0;
  // For a vendor's machine code: the cycles within which an instruction must get its operands out of the banks, and
  // those from the start of an access until its source registers may be overwritten.
  Cycles operand_window{3};
  Cycles source_release{10};
  // The further cycles that it takes for lanes to come together again, and the SIMD's issue slots that an access takes
  // for each register after the first that it reads or writes.
  Cycles rejoin_latency;
  double access_register_stall = 0;
  // The further cycles for which a product of 64 bits keeps every wave of its SIMD from issuing.
  double wide_mul_stall = 0;
  // Half arithmetic runs at half its rate on the integer multiplier's pipe, or on the matrix pipe if it says so.
  bool splits_halves = false;
};

// A SIMD's vector registers. Register i lies in bank i modulo `banks`.
struct RegisterFileConfig {
  int banks = 2;
  // What reading it adds to the instructions' own latencies.
  Cycles read_latency;
  // The accesses that a bank serves in a cycle. With 0, writes have no limit, code with control fields has one port for
  // reads, and other code has the stalls of IssueTiming.
  double read_ports = 0;
  double write_ports = 0;
};

struct SharedTiming {
  int banks = 32;
  int bank_bytes = 4;
  // Cycles for one conflict-free pass over the banks.
  Cycles pass_interval{1};
  Cycles atomic_interval{2};
  // What each pass after the first adds to a load's latency.
  Cycles pass_latency{1};
  // Wide loads take half the passes where neighbouring lanes read the same address.
  bool merges_pairs = false;
  // A store sends its addresses before its data, and so takes this many passes more unless conflicts hide them.
  int store_address_passes = 0;
};

struct L1Config {
  // Shared memory comes out of this where there are carve-outs: the sizes that it may take.
  int bytes = 0;
  std::vector<int> carve_outs;
  // The driver takes twice what the resident blocks need up to the first, and the second for a kernel that needs none.
  int roomy_carve_out = 0;
  int idle_carve_out = 0;
  int ways = 4;
  int bytes_per_cycle = 128;
  double lines_per_cycle = 1;
  // Lines that need the same sector are read one after the other, since they meet in the same banks.
  bool banked = false;
  // Global addresses are taken four lanes at a time; see sim/timing/memory/lane_quads.hpp.
  bool takes_quads = false;
  bool write_allocate = true;
  // Global stores to one line leave as one while they come less than this apart.
  Cycles store_merge_cycles;
  // How long a store may wait for the link to L2 before it holds up the accesses behind it.
  Cycles store_queue_cycles;
  // Cycles of work that may wait in front of the memory pipes before waves stall, or instructions if that is more.
  Cycles queue_cycles;
  int queue_instructions = 0;
  // Lines; atomics count as writes.
  int reads_in_flight = 256;
  int writes_in_flight = 256;
  // A miss holds a line until its data is back; misses may hold this share of the lines.
  double miss_share = 0.75;
  // The SM's link to L2, and its least time for a read.
  double fill_bytes_per_cycle = 64;
  double store_bytes_per_cycle = 64;
  double request_interval = 1;
};

struct InstructionCacheConfig {
  int bytes = 0;  // 0: every fetch hits
  double fill_bytes_per_cycle = 1;
  // The unit of fetching, and how many are fetched ahead of the one that a wave enters.
  int chunk_bytes = 512;
  int prefetch_chunks = 1;
  Cycles latency;  // of a chunk, beside its transfer
  // A second level, which 0 makes endless, and what a miss in it adds.
  int second_bytes = 0;
  Cycles second_miss_latency;
};

struct ConstantCacheConfig {
  int bytes = 0;
  int line_bytes = 64;
  int ways = 4;
  // What a miss adds to a hit.
  Cycles miss_latency;
  // For a vendor's machine code, each SIMD has a cache of its own for constant operands. This is the least time between
  // two of its misses; with 0, all hit.
  Cycles uniform_miss_interval;
};

struct L2Config {
  std::int64_t bytes = 0;
  int ways = 16;
  // A set writes its oldest dirty line back when it holds more than this many.
  int dirty_ways = 16;
  int slices = 1;
  // Each SM reaches one partition. With `far_latency`, every line has a home, through which the other partitions
  // fetch their copies; without, the partitions are private caches.
  int partitions = 1;
  Cycles far_latency;
  // A write from afar leaves a copy too.
  bool copies_writes = false;
  // The neighbouring bytes that have one home, and that have one slice and DRAM channel; 0 is a line.
  int home_bytes = 0;
  int interleave_bytes = 0;
  // Each wave's local memory falls on the sets, those of L1 too, as if at random.
  bool scatters_local = false;
  // A sector that is only partly written is read from DRAM before it goes back.
  bool fills_partial_writes = false;
  int partial_ways = 16;  // the lines with such sectors that a set keeps
  // Load to use.
  Cycles latency;
  double read_bytes_per_cycle = 0;
  double write_bytes_per_cycle = 0;
  // The waves' local memory lies at a regular stride, and loads the slices less evenly.
  double local_write_bytes_per_cycle = 0;
  // What the byte mask adds to a write of partial sectors, on the SM's link and at the slice.
  int write_mask_sectors = 1;
  // The least time that a slice takes for a read, and its time for an atomic on one sector.
  double request_interval = 0;
  double atomic_interval = 1;
  // For how long a fence across the GPU holds its wave.
  Cycles fence_latency;
  // Reads of a line that reach a partition within this time of the first take only a share of a read's time at the
  // slice.
  Cycles merge_cycles;
  double merged_share = 0;
};

struct L3Config {
  std::int64_t bytes = 0;
  int ways = 16;
  Cycles latency;
  double bytes_per_cycle = 0;
  double turnaround = 0;  // what its port loses between a read and a write
};

struct DramConfig {
  // What a program is told of the GPU.
  std::int64_t bytes = std::int64_t{16} << 30;
  int bus_bits = 256;
  int channels = 1;
  Cycles latency;
  double gb_per_s = 0;
  // The least that a read fetches.
  int fetch_bytes = 32;
  Cycles fetch_latency;  // for each such part of a line after the first
  // Each channel stops for `refresh_cycles` in every `refresh_period`.
  Cycles refresh_period;
  Cycles refresh_cycles;
  // Writes wait until a channel has this many bytes of them; turning the bus round and back costs `turnaround`.
  int write_batch_bytes = 0;
  Cycles turnaround;
  // Lost for each request, however few bytes it moves.
  double request_overhead = 0;
  // The least time between two rows that a channel opens.
  double activate_interval = 0;
  // The neighbouring lines that one activation serves, and the rows that a channel keeps open.
  int lines_per_row = 4;
  int open_rows = 16;
  // Footprints beyond the reach pay for translation; less than a page is unlimited.
  std::int64_t tlb_reach = 0;
  Cycles tlb_miss_latency;
  int tlb_page_bytes = 2 << 20;
};

// For a program's copies between the host and the GPU.
struct HostLink {
  double gb_per_s = 25;
  double latency_us = 4;
};

struct WarpgroupTiming {
  // What a wgmma takes of its SIMD's matrix pipe, for each column and at least.
  double column_cycles = 0.5;
  double least_cycles = 1;
  Cycles latency;               // from the end of that until a wait is over
  double arithmetic_share = 0;  // of that time, which it also takes of the pipe for f32
  int queue_instructions = 0;
};

struct CopyEngineTiming {
  // What a load adds to the latency of L2, and from a store's last request until a wait is over.
  Cycles latency;
  Cycles store_latency;
  // The least time for a copy, and for each row of a box or line of memory.
  double copy_interval = 1;
  double row_interval = 1;
  double load_bytes_per_cycle = 64;
  double store_bytes_per_cycle = 32;
  Cycles fence_latency;
};

struct MbarrierTiming {
  Cycles latency;       // of an instruction's result, if that is more than for shared memory
  Cycles wake_latency;  // from an arrival until a wave that sleeps on it waits again, and passes
  Cycles time_out{10'000};
};

struct ClusterConfig {
  // The SMs of each GPC, which add up to all. A cluster's blocks run on different SMs of one.
  std::vector<int> gpcs;
  int most_blocks = 16;
  // More than this needs the program's opt-in.
  int portable_blocks = 8;
  // The most blocks that an SM holds in a launch with clusters; 0 is no limit.
  int blocks_per_sm = 0;
  // What another SM's shared memory adds to the latency of one's own; and of the cluster's barrier, from the last
  // arrival.
  Cycles latency{200};
  Cycles barrier_latency{200};
  // The time for a packet of up to one sector, at an SM's port and in a GPC's network.
  double packet_interval = 1;
  double gpc_packet_interval = 0;
  // The least time between two clusters over the whole GPU, and what one adds to `dispatch.block_latency`.
  double dispatch_interval = 0;
  Cycles dispatch_latency;
};

struct Arch {
  isa::Target target;
  std::string description;
  std::vector<std::string> aliases;
  std::string machine_code;  // what the vendor's compiler calls this GPU, such as sm_90; empty if it has no name for it
  Vocabulary vocabulary = Vocabulary::Nvidia;
  Validation validation = Validation::Estimated;
  std::string checked;  // which figures were, for reports
  int sms = 1;
  double clock_mhz = 1000;
  double matrix_clock_share = 1;  // see matrix_clock.hpp
  std::string built_in_override;  // a key that was overridden, and that only the built-in compiler's code would feel
  LaunchLimits launch;
  DispatchTiming dispatch;
  IssueTiming issue;
  RegisterFileConfig register_file;
  SharedTiming shared;
  int line_bytes = 128;
  int sector_bytes = 32;
  L1Config l1;
  InstructionCacheConfig instruction_cache;
  ConstantCacheConfig constant_cache;
  L2Config l2;
  L3Config l3;
  DramConfig dram;
  HostLink host;
  WarpgroupTiming warpgroups;
  CopyEngineTiming copy_engine;
  MbarrierTiming mbarrier;
  ClusterConfig clusters;

  double dram_bytes_per_cycle() const { return dram.gb_per_s * 1000 / clock_mhz; }
  // From a line's number to that of the run of so many bytes that holds it.
  int line_shift_for(int bytes) const {
    return std::countr_zero(static_cast<unsigned>(std::max(bytes / line_bytes, 1)));
  }
};

inline constexpr auto kVocabularyNames = std::to_array<std::string_view>({"nvidia", "amd"});
inline constexpr auto kValidationNames = std::to_array<std::string_view>({"measured", "published", "estimated"});

}  // namespace gpusim::sim
