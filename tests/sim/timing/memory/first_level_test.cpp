// The carve-out, merged stores and constant operands, each on both sides of its rule.
#include <gtest/gtest.h>

#include "sim/config/load.hpp"
#include "sim/timing/memory/carve_out.hpp"
#include "sim/timing/memory/sm_memory.hpp"
#include "sim/timing/memory/store_merger.hpp"
#include "sim/timing/uniform_constants.hpp"

namespace gpusim::sim {
namespace {

constexpr Instant at(std::uint64_t cycle) { return Instant{cycle}; }

int carve_out_kib(const char* name, int block_threads, int shared_bytes,
                  CachePreference preference = CachePreference::None) {
  const Arch arch = load_arch(name);
  const isa::Usage usage{.block_threads = block_threads, .vgprs = 16, .shared_bytes = shared_bytes};
  return (arch.l1.bytes - l1_bytes_left(arch, usage, isa::occupancy(arch.target, usage), preference)) / 1024;
}

// The expected sizes are those of the carve_out_* probes.
TEST(CarveOut, IsWhatTheDriverPicksOnHopper) {
  EXPECT_EQ(carve_out_kib("h100", 64, 0), 32);
  EXPECT_EQ(carve_out_kib("h100", 1024, 0), 8);
  EXPECT_EQ(carve_out_kib("h100", 64, 1024), 64);
  EXPECT_EQ(carve_out_kib("h100", 256, 3072), 64);
  EXPECT_EQ(carve_out_kib("h100", 256, 12288), 132);
  EXPECT_EQ(carve_out_kib("h100", 256, 40960), 228);
  EXPECT_EQ(carve_out_kib("h100", 1024, 6144), 16);
}

TEST(CarveOut, IsTheLargestWhereSharedMemoryIsPreferred) {
  EXPECT_EQ(carve_out_kib("h100", 256, 3072, CachePreference::Shared), 228);
}

TEST(CopiesPastL1, HoldNoneOfItsLines) {
  const Arch arch = load_arch("h100");
  const std::vector<LineAccess> lines(2, {.line = 1, .sectors = 1});
  const auto last_departure = [&](bool is_copy) {
    SmMemory memory(arch, arch.line_bytes);
    memory.bypass(kStart, lines, Direction::Read, is_copy);
    return memory.last_departure();
  };
  EXPECT_EQ(last_departure(false), kStart + arch.l2.latency);
  EXPECT_LE(last_departure(true), at(1));
}

TEST(CarveOut, IsOtherwiseTheSmallestThatFits) {
  EXPECT_EQ(carve_out_kib("a100", 256, 3072), 32);
  EXPECT_EQ(carve_out_kib("a100", 256, 3073), 64);
  EXPECT_EQ(carve_out_kib("mi100", 256, 3072), 0);
}

LineAccess store(StoreMerger& merger, std::uint64_t cycle, const LineAccess& access) {
  merger.begin(at(cycle));
  return merger.merge(access);
}

TEST(StoreMerger, HoldsALineForItsWindowAfterEachStore) {
  StoreMerger merger(Cycles(10));
  const LineAccess access{.line = 7, .sectors = 0b0011};
  EXPECT_FALSE(store(merger, 0, access).is_merged);
  EXPECT_TRUE(store(merger, 9, access).is_merged);
  EXPECT_TRUE(store(merger, 18, access).is_merged);
  EXPECT_FALSE(store(merger, 28, access).is_merged);
}

TEST(StoreMerger, SendsNewSectorsOtherLinesAndSpills) {
  StoreMerger merger(Cycles(10));
  store(merger, 0, {.line = 7, .sectors = 0b0011});
  const LineAccess rest = store(merger, 1, {.line = 7, .sectors = 0b0110});
  EXPECT_FALSE(rest.is_merged);
  EXPECT_EQ(rest.sectors, 0b0100);
  EXPECT_FALSE(store(merger, 2, {.line = 8, .sectors = 0b0011}).is_merged);
  EXPECT_FALSE(store(merger, 3, {.line = 7, .sectors = 0b0011, .is_local = true}).is_merged);
}

const ConstantCacheConfig kTwoLines{.bytes = 128, .miss_latency = Cycles(80), .uniform_miss_interval = Cycles(100)};

TEST(UniformConstants, KeepsWhatFitsAtFixedAddresses) {
  UniformConstants constants(kTwoLines);
  EXPECT_EQ(constants.read_fixed(0, at(0)), at(80));
  EXPECT_EQ(constants.read_fixed(1, at(0)), at(180));
  EXPECT_EQ(constants.read_fixed(2, at(1000)), at(1080));
  EXPECT_EQ(constants.read_fixed(0, at(1079)), at(80));
  EXPECT_EQ(constants.read_fixed(0, at(1080)), at(1180));
}

TEST(UniformConstants, KeepsOneIndexedLine) {
  UniformConstants constants(kTwoLines);
  constants.read_indexed(0, at(0));
  EXPECT_EQ(constants.read_indexed(0, at(500)), at(80));
  constants.read_indexed(1, at(1000));
  EXPECT_EQ(constants.read_indexed(0, at(2000)), at(2080));
}

}  // namespace
}  // namespace gpusim::sim
