// The units of an SM's front end and those of the event loop, each alone.
#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <tuple>
#include <type_traits>

#include "sim/device/address_map.hpp"
#include "sim/timing/instruction_fetch.hpp"
#include "sim/timing/pipes.hpp"
#include "sim/timing/race_log.hpp"
#include "sim/timing/thread_team.hpp"
#include "sim/timing/wave_scheduler.hpp"
#include "tests/sim/timing/toy_gpu.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::Each;
using ::testing::Pair;

template <class A, class B>
concept Adds = requires(A a, B b) {
  a + b;
};
static_assert(Adds<Cycles, Cycles> && Adds<Instant, Cycles>);
static_assert(!Adds<Cycles, int> && !Adds<Instant, int> && !Adds<Instant, Instant> && !Adds<Ticks, Cycles>);
static_assert(!std::is_convertible_v<int, Cycles> && !std::is_convertible_v<Cycles, std::uint64_t>);
static_assert(!std::is_constructible_v<Cycles, double>);

TEST(Ports, AddUpFractionsOfACycle) {
  Port port;
  for (const int start : {0, 0, 1, 2, 3}) EXPECT_EQ(port.reserve(kStart, Ticks::of(0.75)), cycle(start));
}

TEST(Ports, DoNotSaveUpIdleTime) {
  EXPECT_TRUE(waits_until(100 + 5, [](Instant at) {
    Port port;
    port.reserve(kStart, Ticks::of(5));
    port.reserve(cycle(100), Ticks::of(5));
    return port.reserve(at, Ticks::of(5)) - at;
  }));
}

TEST(ExecutionPipes, EachSimdHasItsOwnArithmetic) {
  Pipes pipes({.queue_cycles = Cycles(16)});
  EXPECT_EQ(pipes.occupy(1, isa::Pipe::Double, cycle(10), Ticks::of(8)), cycle(10));
  EXPECT_EQ(pipes.ready_time(1, isa::Pipe::Double), cycle(18));
  EXPECT_EQ(pipes.ready_time(0, isa::Pipe::Double), kStart);
  EXPECT_EQ(pipes.ready_time(1, isa::Pipe::Vector), kStart);
}

TEST(ExecutionPipes, ASharedPipeTakesInstructionsUntilItsQueueIsFull) {
  Pipes pipes({.queue_cycles = Cycles(16)});
  EXPECT_EQ(pipes.occupy(0, isa::Pipe::Memory, cycle(100), Ticks::of(16)), cycle(100));
  EXPECT_EQ(pipes.ready_time(3, isa::Pipe::Memory), cycle(100));
  EXPECT_EQ(pipes.occupy(1, isa::Pipe::Memory, cycle(100), Ticks::of(1)), cycle(116));
  EXPECT_EQ(pipes.ready_time(3, isa::Pipe::Memory), cycle(101));
}

TEST(ExecutionPipes, AQueueHoldsSomeInstructionsHoweverLongTheyTake) {
  Pipes pipes({.queue_cycles = Cycles(16), .queue_instructions = 2});
  for (const std::uint64_t room_at : {0, 100, 132}) {
    pipes.occupy(0, isa::Pipe::Memory, cycle(100), Ticks::of(32));
    EXPECT_EQ(pipes.ready_time(0, isa::Pipe::Memory), cycle(room_at));
  }
}

// 2 KiB, filled at 2 bytes a cycle, for code of 8 chunks.
InstructionFetch fetch_unit(Overrides overrides = {}) {
  overrides.insert(overrides.end(), {"instruction_cache.bytes=2048", "instruction_cache.fill_bytes_per_cycle=2"});
  return {toy(overrides).instruction_cache, 8};
}

// What entering a chunk waits, when chunk 0 was entered at the start.
Probe entering(std::uint32_t chunk, const Overrides& overrides = {}) {
  return [=](Instant at) {
    InstructionFetch fetch = fetch_unit(overrides);
    fetch.enter(0, kStart);
    return std::max(at, fetch.enter(chunk, at)) - at;
  };
}

TEST(InstructionCache, AChunkArrivesAtTheFillRate) {
  EXPECT_TRUE(waits_until(512 / 2, entering(0)));
  EXPECT_TRUE(waits_until(128 / 2, entering(0, {"instruction_cache.chunk_bytes=128"})));
  EXPECT_TRUE(waits_until(512 / 2 + 70, entering(0, {"instruction_cache.latency=70"})));
}

TEST(InstructionCache, TheChunksAheadArePrefetched) {
  EXPECT_TRUE(waits_until(2 * 256, entering(1)));
  EXPECT_EQ(entering(2)(cycle(5000)).count(), 256);
  EXPECT_EQ(entering(1, {"instruction_cache.prefetch_chunks=0"})(cycle(5000)).count(), 256);
  EXPECT_TRUE(waits_until(3 * 256, entering(2, {"instruction_cache.prefetch_chunks=2"})));
}

TEST(InstructionCache, ALoopOneChunkTooLongMissesOnEveryPass) {
  for (const std::uint32_t chunks : {4, 5}) {
    InstructionFetch fetch = fetch_unit({"instruction_cache.prefetch_chunks=0"});
    Instant now = kStart;
    for (std::uint32_t step = 0; step < 3 * chunks; ++step) now = std::max(now, fetch.enter(step % chunks, now));
    EXPECT_EQ(now, cycle(chunks == 4 ? 4 * 256 : 3 * 5 * 256));
  }
}

TEST(InstructionCache, ALoopThatOutgrowsTheSecondLevelWaitsLongerAfterItsFirstPass) {
  for (const std::uint32_t chunks : {6, 7}) {
    InstructionFetch fetch = fetch_unit({"instruction_cache.prefetch_chunks=0", "instruction_cache.second_bytes=3072",
                                         "instruction_cache.second_miss_latency=100"});
    Instant now = kStart;
    for (std::uint32_t step = 0; step < 3 * chunks; ++step) now = std::max(now, fetch.enter(step % chunks, now));
    EXPECT_EQ(now, cycle(chunks == 6 ? 3 * 6 * 256 : 3 * 7 * 256 + 2 * 7 * 100));
  }
}

// A SIMD whose wave i needs pipe i.
struct OneSimd {
  OneSimd(const std::string& policy, const std::vector<std::uint64_t>& ready)
      : priorities({.scheduler = policy}), waves(ready.size()) {
    for (std::size_t i = 0; i < waves.size(); ++i) {
      scheduler.add(waves[i]);
      scheduler.set_next(static_cast<int>(i), cycle(ready[i]), static_cast<isa::Pipe>(i));
    }
  }
  std::pair<std::uint64_t, int> choice() {
    const WaveScheduler::Choice chosen = scheduler.choose(priorities, pipes);
    return {cycle_number(chosen.time), chosen.position};
  }

  Priorities priorities;
  std::vector<WaveTiming> waves;
  Pipes::ReadyTimes pipes{};
  WaveScheduler scheduler;
};

TEST(WaveSchedulers, AWaveNeedsItsOperandsItsPipeAndTheIssuePort) {
  OneSimd simd("oldest_first", {10});
  EXPECT_THAT(simd.choice(), Pair(10, 0));
  simd.pipes[0] = cycle(11);
  EXPECT_THAT(simd.choice(), Pair(11, 0));
  simd.scheduler.issued(0, cycle(13), cycle(12), isa::Pipe::None);
  EXPECT_THAT(simd.choice(), Pair(13, 0));
}

TEST(WaveSchedulers, RankDecidesOnlyAmongWavesReadyInTheSameCycle) {
  EXPECT_THAT(OneSimd("oldest_first", {10, 10}).choice(), Pair(10, 0));
  EXPECT_THAT(OneSimd("oldest_first", {11, 10}).choice(), Pair(10, 1));
}

TEST(WaveSchedulers, AGreedyOneStaysWithItsWaveUntilThatStallsOneCycle) {
  for (const std::uint64_t ready : {20, 21}) {
    OneSimd simd("greedy_then_oldest", {1, 1, 0});
    ASSERT_THAT(simd.choice(), Pair(0, 2));
    simd.scheduler.issued(2, cycle(20), cycle(ready), isa::Pipe::None);
    EXPECT_THAT(simd.choice(), Pair(20, ready == 20 ? 2 : 0));
  }
}

TEST(WaveSchedulers, YoungerWavesMoveUpWhenOneEnds) {
  OneSimd simd("loose_round_robin", {1, 0, 1});
  ASSERT_THAT(simd.choice(), Pair(0, 1));
  simd.scheduler.issued(1, cycle(1));
  simd.scheduler.remove(simd.waves[1]);
  EXPECT_THAT(simd.choice(), Pair(1, 1));
  EXPECT_EQ(&simd.scheduler.wave(1), &simd.waves[2]);
}

// The tables and the wheel against the plain rule, with waves that share pipes, wait for answers, and are woken early.
TEST(WaveSchedulers, ShortcutsChangeNoChoice) {
  constexpr int kWaves = 12;
  constexpr std::uint64_t kUnknown = cycle_number(kNever);
  for (const std::string_view name : scheduler_names()) {
    std::mt19937 random(1);
    std::vector<std::uint64_t> ready(kWaves);
    std::vector<int> pipe(kWaves);
    std::iota(pipe.begin(), pipe.end(), 0);
    OneSimd simd(std::string(name), ready);
    std::uint64_t port_free = 0;
    int last = 0;
    const auto set_next = [&](int wave, std::uint64_t time) {
      ready[wave] = time;
      pipe[wave] = static_cast<int>(random() % 3);
      simd.scheduler.set_next(wave, cycle(time), static_cast<isa::Pipe>(pipe[wave]));
    };
    for (int step = 0; step < 20'000; ++step) {
      std::vector<std::tuple<std::uint64_t, int, int>> candidates(kWaves);
      for (int i = 0; i < kWaves; ++i) {
        candidates[i] = {std::max({ready[i], port_free, cycle_number(simd.pipes[pipe[i]])}),
                         scheduler_policy(name)(i, {last, IssueTiming().group_waves}), i};
      }
      const auto [time, rank, wave] = std::ranges::min(candidates);
      ASSERT_THAT(simd.choice(), Pair(time, time == kUnknown ? 0 : wave)) << name << ", step " << step;
      if (time == kUnknown || random() % 8 == 0) {
        set_next(static_cast<int>(random() % kWaves), port_free + random() % 100);
        continue;
      }
      last = wave;
      port_free = time + (random() % 4 == 0 ? random() % 70 : 1);
      simd.pipes[pipe[wave]] = cycle(time + random() % 8);
      simd.scheduler.issued(wave, cycle(port_free));
      set_next(wave, random() % 8 == 0 ? kUnknown : time + 1 + random() % (random() % 4 == 0 ? 200 : 4));
    }
  }
}

TEST(WaitCounters, AWaitCoversAllButTheNewestAccesses) {
  AccessQueue queue;
  for (const int done : {400, 100, 500}) {
    queue.at(queue.open()).done = Wait(cycle(done), Activity::Memory);
    queue.close();
  }
  EXPECT_EQ(queue.wait_for(3).until(), kStart);
  EXPECT_EQ(queue.wait_for(2).until(), cycle(400));
  // The second is back sooner, but counts only after the first.
  EXPECT_EQ(queue.wait_for(1).until(), cycle(400));
  EXPECT_EQ(queue.wait_for(0).until(), cycle(500));
  queue.at(1).unanswered = 1;
  EXPECT_EQ(queue.wait_for(2).until(), cycle(400));
  EXPECT_EQ(queue.wait_for(1).until(), kNever);
}

// Lanes of one byte each, from an offset in the first buffer.
RaceLog log_of(bool writes, std::uint64_t offset, LaneMask lanes = 1) {
  RaceLog log;
  log.record({.space = isa::Space::Global,
              .pattern = AddressPattern::Contiguous,
              .bytes = 1,
              .lanes = lanes,
              .base = isa::kBufferBase + offset},
             writes);
  log.seal();
  return log;
}

TEST(RaceLogs, ClashOnASingleByte) {
  const RaceLog bytes_8_to_11 = log_of(true, 8, 0b1111);
  for (const bool writes : {false, true}) {
    for (const int offset : {7, 12}) EXPECT_FALSE(log_of(writes, offset).touches_writes_of(bytes_8_to_11));
    for (const int offset : {8, 11}) EXPECT_TRUE(log_of(writes, offset).touches_writes_of(bytes_8_to_11));
  }
}

TEST(RaceLogs, IgnoreReadsIdleLanesAndEarlierWindows) {
  EXPECT_FALSE(log_of(false, 8).touches_writes_of(log_of(false, 8)));
  RaceLog gap = log_of(true, 8, 0b101);
  EXPECT_FALSE(log_of(false, 9).touches_writes_of(gap));
  EXPECT_TRUE(log_of(false, 10).touches_writes_of(gap));
  gap.clear();
  EXPECT_FALSE(log_of(false, 10).touches_writes_of(gap));
}

TEST(ThreadTeams, EachRunEndsOnEveryThreadBeforeTheNext) {
  ThreadTeam team(3);
  std::array<int, 3> runs{};
  for (int run = 1; run <= 50; ++run) {
    team.run([&](unsigned thread) { ++runs[thread]; });
    ASSERT_THAT(runs, Each(run));
  }
}

TEST(ThreadTeams, AnErrorOnAnyThreadReachesTheCaller) {
  for (const unsigned failing : {0, 2}) {
    ThreadTeam team(3);
    const ThreadTeam::Task task = [&](unsigned thread) {
      if (thread == failing) throw std::bad_alloc();
    };
    EXPECT_THROW(team.run(task), std::bad_alloc);
  }
}

}  // namespace
}  // namespace gpusim::sim::testing
