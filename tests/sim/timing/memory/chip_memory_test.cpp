// The rules of L2, L3 and DRAM, each one cycle either side.
#include "sim/timing/memory/chip_memory.hpp"

#include <gmock/gmock.h>

#include "sim/timing/memory/dram.hpp"
#include "sim/timing/memory/line_hash.hpp"
#include "tests/sim/timing/toy_gpu.hpp"

namespace gpusim::sim::testing {
namespace {

LineId line_in_half(std::uint32_t half) {
  return line_where([&](LineId id) { return random_hash(id, 2) == half; });
}

// A read of one sector, after `before`.
Probe dram_read(const Overrides& overrides, LineId id, const std::function<void(Dram&)>& before) {
  return [=, arch = toy(overrides)](Instant at) {
    Dram dram(arch, 1);
    before(dram);
    return dram.read(at, id, 1);
  };
}

auto after_reading(LineId id, int sectors = 1) {
  return [=](Dram& dram) { dram.read(kStart, id, sectors); };
}

void when_idle(Dram&) {}

TEST(Dram, TheBusMovesBytesAtItsPeakRate) {
  EXPECT_EQ(dram_read({}, 1, when_idle)(kStart).count(), 0);
  EXPECT_TRUE(waits_until(128 / 64, dram_read({}, 2, after_reading(1))));
  EXPECT_TRUE(waits_until(3 * 32 / 16, dram_read(sectored({"dram.gb_per_s=16"}), 2, after_reading(1, 3))));
  // The peak is in bytes a second, so a faster core waits more cycles.
  EXPECT_TRUE(waits_until(3 * 128 / 64, dram_read({"clock_mhz=3000"}, 2, after_reading(1))));
}

TEST(Dram, ChannelsShareTheRateAndWorkApart) {
  const auto first = after_reading(line_in_half(0));
  EXPECT_TRUE(waits_until(128 / 32, dram_read({"dram.channels=2"}, line_in_half(0), first)));
  EXPECT_EQ(dram_read({"dram.channels=2"}, line_in_half(1), first)(kStart).count(), 0);
}

TEST(Dram, EachRequestLosesItsOverhead) {
  EXPECT_TRUE(waits_until(3 + 2, dram_read({"dram.request_overhead=3"}, 2, after_reading(1))));
}

TEST(Dram, EachFurtherPartOfALineComesLater) {
  const Arch arch = toy({"sector_bytes=32", "dram.fetch_bytes=64", "dram.fetch_latency=40"});
  EXPECT_EQ(Dram(arch, 1).read(kStart, 1, 2).count(), 0);
  EXPECT_EQ(Dram(arch, 1).read(kStart, 1, 4).count(), 40);
}

TEST(Dram, InterleavedLinesShareAChannel) {
  const Overrides runs{"dram.channels=2", "l2.interleave_bytes=512"};
  for (LineId id = 9; id < 12; ++id) EXPECT_TRUE(waits_until(128 / 32, dram_read(runs, id, after_reading(8))));
}

TEST(Dram, RefreshStopsTheBusInEveryPeriod) {
  const Overrides refresh{"dram.refresh_period=1000", "dram.refresh_cycles=50"};
  const Probe read = dram_read(refresh, 1, when_idle);
  for (const std::uint64_t start : {500, 1500, 7500}) {
    EXPECT_EQ(read(cycle(start - 1)).count(), 0);
    EXPECT_EQ(read(cycle(start)).count(), 50);
    EXPECT_TRUE(waits_until(start + 50, read));
  }
  // A transfer that has begun is finished first.
  EXPECT_TRUE(waits_until(499 + 2 + 50, dram_read(refresh, 2, [](Dram& dram) { dram.read(cycle(499), 1, 1); })));
}

TEST(Dram, ChannelsRefreshAtDifferentTimes) {
  const Overrides refresh{"dram.channels=2", "dram.refresh_period=1000", "dram.refresh_cycles=50"};
  EXPECT_TRUE(waits_until(250 + 50, dram_read(refresh, line_in_half(0), when_idle)));
  EXPECT_TRUE(waits_until(750 + 50, dram_read(refresh, line_in_half(1), when_idle)));
}

auto after_writing(int lines) {
  return [=](Dram& dram) {
    for (int i = 0; i < lines; ++i) dram.write(kStart, 100 + i, 1);
  };
}

TEST(Dram, WritesTakeTheBusOnlyAsAFullBatch) {
  const Overrides batch{"dram.write_batch_bytes=384"};
  EXPECT_EQ(dram_read(batch, 1, after_writing(2))(kStart).count(), 0);
  EXPECT_TRUE(waits_until(3 * 2, dram_read(batch, 1, after_writing(3))));
  EXPECT_TRUE(waits_until(3 * 2, dram_read(batch, 1, after_writing(5))));
  EXPECT_TRUE(waits_until(6 * 2, dram_read(batch, 1, after_writing(6))));
}

TEST(Dram, TheBusTurnsRoundOnlyBetweenReadsAndWrites) {
  const Overrides turnaround{"dram.turnaround=30"};
  const auto after_a_read_and = [](int writes) {
    return [=](Dram& dram) {
      after_reading(2)(dram);
      after_writing(writes)(dram);
    };
  };
  EXPECT_TRUE(waits_until(2 * 2, dram_read(turnaround, 1, after_writing(2))));
  EXPECT_TRUE(waits_until(2 + 30 + 2, dram_read(turnaround, 1, after_a_read_and(1))));
  EXPECT_TRUE(waits_until(2 + 30 + 2 * 2, dram_read(turnaround, 1, after_a_read_and(2))));
}

TEST(Dram, AWriteWaitsForTheBacklog) {
  EXPECT_TRUE(waits_until(2, [](Instant at) {
    Dram dram(toy({"dram.write_batch_bytes=4096"}), 1);
    dram.read(kStart, 1, 1);
    return dram.write(at, 2, 1);
  }));
}

TEST(Dram, RowsOpenAtALimitedRate) {
  const std::string rate = "dram.activate_interval=20";
  // Lines 8 to 11 are one row, so only the bus is in the way.
  EXPECT_TRUE(waits_until(2, dram_read({rate}, 11, after_reading(8))));
  EXPECT_TRUE(waits_until(20, dram_read({rate}, 12, after_reading(8))));
  EXPECT_TRUE(waits_until(2, dram_read({rate, "dram.lines_per_row=8"}, 15, after_reading(8))));
  EXPECT_TRUE(waits_until(20, dram_read({rate, "dram.lines_per_row=8"}, 16, after_reading(8))));
  EXPECT_TRUE(waits_until(20, dram_read({rate, "dram.lines_per_row=1"}, 9, after_reading(8))));
}

TEST(Dram, ARowStaysOpenUntilAnotherReplacesIt) {
  const auto two_rows = [](Dram& dram) {
    dram.read(kStart, 4, 1);
    dram.read(cycle(100), 8, 1);
  };
  EXPECT_TRUE(waits_until(100 + 2, dram_read({"dram.activate_interval=20"}, 4, two_rows)));
  EXPECT_TRUE(waits_until(100 + 20, dram_read({"dram.activate_interval=20", "dram.open_rows=1"}, 4, two_rows)));
}

void expect_a_tlb_of_two_pages(const Overrides& overrides, LineId page_lines) {
  Dram dram(toy(overrides), 1);
  EXPECT_EQ(dram.read(kStart, page_lines, 1).count(), 90);
  EXPECT_EQ(dram.translate(2 * page_lines - 1).count(), 0);
  EXPECT_EQ(dram.translate(2 * page_lines).count(), 90);
  EXPECT_EQ(dram.translate(page_lines).count(), 0);
  EXPECT_EQ(dram.translate(3 * page_lines).count(), 90);
  EXPECT_EQ(dram.translate(page_lines).count(), 90);
}

TEST(Dram, APageOutsideTheTlbPaysForTranslation) {
  const std::string miss = "dram.tlb_miss_latency=90";
  expect_a_tlb_of_two_pages({miss, "dram.tlb_reach=4MiB"}, (2 << 20) / 128);
  expect_a_tlb_of_two_pages({miss, "dram.tlb_reach=8KiB", "dram.tlb_page_bytes=4KiB"}, 4096 / 128);
  EXPECT_EQ(Dram(toy({miss, "dram.tlb_reach=0"}), 1).translate(1 << 20).count(), 0);
}

TEST(Dram, AShareOfTheGpuGetsThatShareOfTheRate) {
  // Of four channels of 16 bytes a cycle, a quarter is one channel, and an eighth is one at half its speed.
  for (const auto& [share, line_time] : {std::pair(0.25, 8), std::pair(0.125, 16)}) {
    EXPECT_TRUE(waits_until(line_time, [share = share](Instant at) {
      Dram dram(toy({"dram.channels=4"}), share);
      dram.read(kStart, 1, 1);
      return dram.read(at, 2, 1);
    }));
  }
}

// Each access returns its latency.
class Chip {
 public:
  explicit Chip(const Overrides& overrides = {}, double share = 1)
      : arch_(toy(overrides)), memory_(arch_, {share, share}, counters) {}

  std::uint64_t serve(Instant at, LineAccess access, Direction direction, std::uint32_t sm = 0) {
    Message message{{at, access, direction}, sm};
    memory_.serve({&message, 1});
    return (message.request.time - at).count();
  }
  std::uint64_t read(std::uint64_t at, LineAccess access, std::uint32_t sm = 0) {
    return serve(cycle(at), access, Direction::Read, sm);
  }
  std::uint64_t write(std::uint64_t at, LineAccess access, std::uint32_t sm = 0) {
    return serve(cycle(at), access, Direction::Write, sm);
  }

  MemoryCounters counters;

 private:
  Arch arch_;
  ChipMemory memory_;
};

// What an access takes beyond `latency`, after `before`.
Probe chip_access(const Overrides& overrides, Direction direction, LineAccess access,
                  const std::function<void(Chip&)>& before, std::uint64_t latency = 100) {
  return [=](Instant at) {
    Chip chip(overrides);
    before(chip);
    return Cycles(chip.serve(at, access, direction) - latency);
  };
}

// The access at cycle 1000, when its line has long been in L2.
auto after_a_hit(Direction direction, LineAccess access) {
  return [=](Chip& chip) {
    chip.read(0, access);
    chip.serve(cycle(1000), access, direction);
  };
}

TEST(L2, AMissTakesDramsLatencyAndAHitItsOwn) {
  Chip chip;
  EXPECT_EQ(chip.read(0, line(1)), 400);
  EXPECT_EQ(chip.read(1000, line(1)), 100);
  EXPECT_EQ(chip.counters.l2_read_sectors, 2);
  EXPECT_EQ(chip.counters.l2_read_hits, 1);
  EXPECT_EQ(chip.counters.dram_read_bytes, 128);
}

TEST(L2, AHitOnALineInFlightIsAnsweredWithTheMiss) {
  EXPECT_TRUE(
      waits_until(400 - 100, chip_access({}, Direction::Read, line(1), [](Chip& chip) { chip.read(0, line(1)); })));
  Chip chip;
  chip.read(0, line(1));
  EXPECT_EQ(chip.read(10, line(1)), 400 - 10);
  EXPECT_EQ(chip.counters.dram_read_bytes, 128);
}

TEST(L2, MissesWaitForDramsBus) {
  EXPECT_TRUE(waits_until(2, chip_access(
                                 {}, Direction::Read, line(2), [](Chip& chip) { chip.read(0, line(1)); }, 400)));
}

TEST(L2, FetchesOnlyTheMissingSectors) {
  Chip chip(sectored());
  chip.read(0, line(1, 0b0001));
  EXPECT_EQ(chip.read(1000, line(1, 0b0011)), 400);
  EXPECT_EQ(chip.read(2000, line(1, 0b0011)), 100);
  EXPECT_EQ(chip.counters.dram_read_bytes, 2 * 32);
}

TEST(L2, FetchesWholeDramBursts) {
  Chip chip({"sector_bytes=32", "dram.fetch_bytes=64"});
  chip.read(0, line(1, 0b0010));
  EXPECT_EQ(chip.counters.dram_read_bytes, 64);
  EXPECT_EQ(chip.read(1000, line(1, 0b0001)), 100);
  EXPECT_EQ(chip.read(2000, line(1, 0b0100)), 400);
}

TEST(L2, EvictsTheLeastRecentlyUsedLine) {
  Chip chip({"l2.bytes=256"});
  chip.read(0, line(1));
  chip.read(1000, line(2));
  chip.read(2000, line(1));
  chip.read(3000, line(3));
  EXPECT_EQ(chip.read(4000, line(1)), 100);
  EXPECT_EQ(chip.read(5000, line(2)), 400);
  EXPECT_EQ(chip.counters.dram_write_bytes, 0);
}

TEST(L2, ReadsAtItsRateButNoFasterThanItsRequestInterval) {
  const auto read_after = [](const Overrides& overrides, Sectors sectors) {
    return chip_access(sectored(overrides), Direction::Read, line(1), after_a_hit(Direction::Read, line(1, sectors)));
  };
  const std::string rate = "l2.read_bytes_per_cycle=16";
  EXPECT_TRUE(waits_until(1000 + 32 / 16, read_after({rate}, 0b0001)));
  EXPECT_TRUE(waits_until(1000 + 128 / 16, read_after({rate}, 0b1111)));
  EXPECT_TRUE(waits_until(1000 + 5, read_after({rate, "l2.request_interval=5"}, 0b0001)));
  EXPECT_TRUE(waits_until(1000 + 128 / 16, read_after({rate, "l2.request_interval=5"}, 0b1111)));
}

TEST(L2, SlicesShareTheRateAndWorkApart) {
  const auto write_to_slice = [](std::uint32_t slice) {
    const auto in = [](std::uint32_t one) {
      return line(line_where([&](LineId id) { return random_hash(~id, 2) == one; }));
    };
    return chip_access({"l2.slices=2", "l2.write_bytes_per_cycle=16"}, Direction::Write, in(slice),
                       [=](Chip& chip) { chip.write(0, in(0)); });
  };
  EXPECT_TRUE(waits_until(128 / 8, write_to_slice(0)));
  EXPECT_EQ(write_to_slice(1)(kStart).count(), 0);
}

TEST(L2, WritesAtItsRateWithTheirByteMasks) {
  const auto write_after = [](LineAccess first, Overrides overrides = {}) {
    overrides.emplace_back("l2.write_bytes_per_cycle=16");
    return chip_access(sectored(overrides), Direction::Write, line(2), [=](Chip& chip) { chip.write(0, first); });
  };
  EXPECT_TRUE(waits_until(3 * 2, write_after(line(1, 0b0111))));
  const LineAccess partial{.line = 1, .sectors = 0b0111, .is_partial = true};
  EXPECT_TRUE(waits_until((3 + 1) * 2, write_after(partial)));
  EXPECT_TRUE(waits_until((3 + 0) * 2, write_after(partial, {"l2.write_mask_sectors=0"})));
  EXPECT_TRUE(waits_until((3 + 2) * 2, write_after(partial, {"l2.write_mask_sectors=2"})));

  const Overrides slow_local{"l2.local_write_bytes_per_cycle=4"};
  EXPECT_TRUE(waits_until(32 / 4, write_after({.line = 1, .sectors = 1, .is_local = true}, slow_local)));
  EXPECT_TRUE(waits_until(32 / 16, write_after(line(1), slow_local)));
}

TEST(L2, AWriteFetchesNothingAndDoesNotHoldUpReads) {
  Chip chip(sectored({"l2.write_bytes_per_cycle=1"}));
  EXPECT_EQ(chip.write(0, line(1, 0b0001)), 100);
  EXPECT_EQ(chip.read(0, line(1, 0b0001)), 100);
  EXPECT_EQ(chip.counters.dram_read_bytes, 0);
  EXPECT_EQ(chip.read(1000, line(1, 0b0010)), 400);
}

TEST(L2, WritesDirtySectorsBackOnEviction) {
  Chip chip(sectored({"l2.bytes=256"}));
  chip.read(0, line(1, 0b1111));
  chip.write(1000, line(1, 0b0001));
  chip.write(2000, line(1, 0b0011));
  chip.read(3000, line(2));
  EXPECT_EQ(chip.counters.dram_write_bytes, 0);
  // The two dirty sectors go over the bus before the read does.
  EXPECT_EQ(chip.read(4000, line(3)), 64 / 64 + 400);
  EXPECT_EQ(chip.counters.dram_write_bytes, 64);
}

TEST(L2, AWriteThatEvictsWaitsForDram) {
  EXPECT_TRUE(waits_until(10 + 128 / 16,
                          chip_access({"l2.bytes=128", "dram.gb_per_s=16"}, Direction::Write, line(3), [](Chip& chip) {
                            chip.write(0, line(1));
                            chip.write(10, line(2));
                          })));
}

TEST(L2, CleansTheOldestLineOfASetWithTooManyDirty) {
  Chip chip(sectored({"l2.bytes=512", "l2.ways=4", "l2.dirty_ways=2"}));
  chip.write(0, line(1, 0b0111));
  chip.write(100, line(2));
  EXPECT_EQ(chip.counters.dram_write_bytes, 0);
  chip.write(200, line(3));
  EXPECT_EQ(chip.counters.dram_write_bytes, 3 * 32);
  EXPECT_EQ(chip.read(300, line(1)), 100);
}

TEST(L2, AnAtomicReadsItsLineAndDirtiesIt) {
  Chip chip({"l2.bytes=128"});
  EXPECT_EQ(chip.serve(kStart, line(1), Direction::Atomic), 400);
  EXPECT_EQ(chip.serve(cycle(1000), line(1), Direction::Atomic), 100);
  chip.read(2000, line(2));
  EXPECT_EQ(chip.counters.dram_write_bytes, 128);
}

TEST(L2, AtomicsTakeTheirSliceForEachUpdateOfEachSector) {
  const auto atomic = after_a_hit(Direction::Atomic, {.line = 1, .sectors = 0b0111, .repeats = 8});
  EXPECT_TRUE(waits_until(1000 + 3 * 8 * 2, chip_access(sectored(), Direction::Atomic, line(1), atomic)));
  EXPECT_GT(chip_access(sectored({"l2.slices=1", "l2.write_bytes_per_cycle=8"}), Direction::Write, line(1),
                        atomic)(cycle(1000))
                .count(),
            0);
  EXPECT_EQ(chip_access(sectored(), Direction::Read, line(1), atomic)(cycle(1000)).count(), 0);
}

TEST(L2, AFarPartitionFetchesThroughTheHomeAndKeepsACopy) {
  const Overrides halves{"l2.partitions=2", "l2.far_latency=60"};
  const LineAccess near_sm_0 = line(line_in_half(0));
  EXPECT_EQ(Chip(halves).read(0, near_sm_0, 1), 400 + 60);
  Chip chip(halves);
  EXPECT_EQ(chip.read(0, near_sm_0, 0), 400);
  EXPECT_EQ(chip.read(1000, near_sm_0, 1), 100 + 60);
  EXPECT_EQ(chip.read(2000, near_sm_0, 1), 100);
  // Writes always go home.
  EXPECT_EQ(chip.write(3000, near_sm_0, 0), 100);
  EXPECT_EQ(chip.write(4000, near_sm_0, 1), 100 + 60);
}

TEST(L2, AWriteFromAfarMayLeaveACopy) {
  for (const bool copies : {false, true}) {
    Chip chip({"l2.partitions=2", "l2.far_latency=60", copies ? "l2.copies_writes=true" : "l2.copies_writes=false"});
    chip.write(0, line(line_in_half(0)), 1);
    EXPECT_EQ(chip.read(1000, line(line_in_half(0)), 1), copies ? 100 : 100 + 60);
  }
}

TEST(L2, RunsOfLinesShareAHomeAndNeighbouringRunsDoNot) {
  Chip chip({"l2.partitions=2", "l2.far_latency=60", "l2.home_bytes=512"});
  std::vector<std::uint64_t> latencies;
  for (LineId id = 8; id < 16; ++id) latencies.push_back(chip.write(1000 * id, line(id)));
  const std::uint64_t first = latencies.front(), second = 100 + 160 - first;
  EXPECT_THAT(latencies, ::testing::ElementsAre(first, first, first, first, second, second, second, second));
}

TEST(L2, ASectorThatStaysPartlyWrittenIsReadBeforeItGoesBack) {
  const LineAccess sparse{.line = 1, .sectors = 1, .is_partial = true, .is_sparse = true};
  for (const int writes : {1, 2}) {
    Chip chip(sectored({"l2.bytes=128", "l2.fills_partial_writes=true"}));
    for (int write = 0; write < writes; ++write) chip.write(0, sparse);
    chip.write(1000, line(2));
    EXPECT_EQ(chip.counters.dram_read_bytes, writes == 1 ? 32 : 0);
    EXPECT_EQ(chip.counters.dram_write_bytes, 32);
  }
}

TEST(L2, ASetKeepsOnlySoManyPartlyWrittenLines) {
  Chip chip(sectored({"l2.bytes=512", "l2.ways=4", "l2.fills_partial_writes=true", "l2.partial_ways=2"}));
  for (const LineId id : {1, 2, 3}) {
    chip.write(0, {.line = id, .sectors = 1, .is_partial = true, .is_sparse = true});
    EXPECT_EQ(chip.counters.dram_write_bytes, id == 3 ? 32 : 0);
  }
}

TEST(L2, ScatteredLocalMemoryMissesBeforeTheCacheIsFull) {
  const auto misses = [](const std::string& scatters) {
    Chip chip({"l2.bytes=64KiB", "l2.ways=4", "l2.scatters_local=" + scatters});
    for (LineId step = 0; step < 800; ++step)
      chip.read(1000 * step, {.line = 1 + step % 400, .sectors = 1, .is_local = true});
    return chip.counters.dram_read_bytes / 128 - 400;
  };
  EXPECT_GT(misses("true"), misses("false") + 40);
}

TEST(L2, PartitionsWithoutAFarLatencyArePrivate) {
  Chip chip({"l2.partitions=2"});
  chip.read(0, line(1), 0);
  EXPECT_EQ(chip.read(1000, line(1), 2), 100);
  EXPECT_EQ(chip.read(2000, line(1), 1), 400);
}

TEST(L2, AShareOfTheGpuGetsThatShareOfTheCapacity) {
  for (const auto& [share, latency] : {std::pair(1.0, 100), std::pair(0.5, 400)}) {
    Chip chip({"l2.bytes=256"}, share);
    chip.read(0, line(1));
    chip.read(1000, line(2));
    EXPECT_EQ(chip.read(2000, line(1)), latency);
  }
}

TEST(L2, ALineThatABlockOutsideTheSampleFetchesCostsNoDram) {
  const auto fetched_by = [](Fetcher fetcher) {
    LineAccess access = line(1);
    access.fetcher = fetcher;
    return access;
  };
  Chip chip;
  EXPECT_EQ(chip.read(0, fetched_by(Fetcher::EarlierBlock)), 100);
  EXPECT_EQ(chip.read(10, fetched_by(Fetcher::ConcurrentBlock)), 100 + (400 - 100) / 2);
  EXPECT_EQ(chip.counters.dram_read_bytes, 0);
}

// Behind an L2 of one line.
Overrides l3_of(const std::string& bytes) {
  return {"l2.bytes=128", "l3.bytes=" + bytes, "l3.ways=4", "l3.latency=200", "l3.bytes_per_cycle=16"};
}

TEST(L3, HoldsWhatL2EvictsAndServesItAtItsRate) {
  const auto fill = [](Chip& chip) {
    EXPECT_EQ(chip.read(0, line(1)), 400);
    EXPECT_EQ(chip.read(1000, line(2)), 400);
    EXPECT_EQ(chip.read(2000, line(1)), 200);
  };
  EXPECT_TRUE(waits_until(2000 + 128 / 16, chip_access(l3_of("512"), Direction::Read, line(2), fill, 200)));
}

TEST(L3, TakesWriteBacksUntilItEvictsThem) {
  Chip chip(l3_of("256"));
  for (LineId id = 1; id <= 3; ++id) chip.write(1000 * id, line(id));
  EXPECT_EQ(chip.counters.dram_write_bytes, 0);
  chip.write(4000, line(4));
  EXPECT_EQ(chip.counters.dram_write_bytes, 128);
}

}  // namespace
}  // namespace gpusim::sim::testing
