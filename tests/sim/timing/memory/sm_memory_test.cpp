// The rules of an SM's caches and of its link to L2, each one cycle either side.
#include "sim/timing/memory/sm_memory.hpp"

#include <gmock/gmock.h>

#include <random>

#include "sim/timing/memory/cache.hpp"
#include "sim/timing/memory/in_flight.hpp"
#include "sim/timing/memory/interconnect.hpp"
#include "tests/sim/timing/toy_gpu.hpp"

namespace gpusim::sim::testing {
namespace {

// Whether the line was there. It is afterwards.
template <class Tags>
bool hits(Tags& cache, LineId id) {
  LineState& found = cache.touch(id);
  const bool was_valid = found.valid() != 0;
  found.add(1);
  return was_valid;
}

TEST(CacheTags, ASetHoldsAsManyLinesAsItHasWays) {
  for (const LineId lines : {4, 5}) {
    Cache<8> cache(4, 4);
    for (LineId id = 1; id <= lines; ++id) EXPECT_FALSE(hits(cache, id));
    for (LineId id = 1; id <= lines; ++id) EXPECT_EQ(hits(cache, id), lines == 4);
  }
}

TEST(CacheTags, TheVictimIsTheLeastRecentlyUsedLineWithItsSectors) {
  Cache<8> cache(3, 3);
  for (const LineId id : {1, 2, 3}) cache.touch(id).add(0, id);
  CacheLine victim;
  EXPECT_EQ(cache.touch(1, victim).dirty(), 1);
  EXPECT_EQ(victim.state.dirty(), 0);
  EXPECT_EQ(cache.touch(4, victim).dirty(), 0);
  EXPECT_EQ(victim.id, 2);
  EXPECT_EQ(victim.state.dirty(), 2);
}

TEST(CacheTags, OnlyLinesOfOneSetConflict) {
  const auto in_set = [](std::uint32_t set, LineId after = 0) {
    return line_where([&](LineId id) { return even_hash(id, 2) == set; }, after);
  };
  Cache<8> cache(2, 1);
  hits(cache, in_set(0));
  hits(cache, in_set(1));
  EXPECT_TRUE(hits(cache, in_set(0)));
  hits(cache, in_set(0, in_set(0)));
  EXPECT_FALSE(hits(cache, in_set(0)));
  EXPECT_TRUE(hits(cache, in_set(1)));
}

template <std::uint32_t Width>
void expect_least_recently_used(int ways) {
  std::mt19937 random(ways);
  Cache<Width> cache(ways, ways);
  std::vector<LineId> recent;
  for (int step = 0; step < 2000; ++step) {
    const LineId id = random() % (2 * ways);
    ASSERT_EQ(hits(cache, id), std::erase(recent, id) != 0) << ways << " ways, step " << step;
    recent.insert(recent.begin(), id);
    recent.resize(std::min<std::size_t>(recent.size(), ways));
    LineId excess = ~LineId{0};
    const auto is_valid = [](LineState state) { return state.valid() != 0; };
    cache.for_excess_line(id, ways - 1, is_valid, [&](LineId oldest, LineState&) { excess = oldest; });
    ASSERT_EQ(excess, std::ssize(recent) == ways ? recent.back() : ~LineId{0});
  }
}

TEST(CacheTags, AnyNumberOfWaysIsAPlainListByRecency) {
  for (int ways = 1; ways <= 32; ++ways) {
    expect_least_recently_used<8>(ways);
    expect_least_recently_used<16>(ways);
  }
}

TEST(Divisors, DivideExactly) {
  for (const std::uint32_t value : {1U, 2U, 3U, 7U, 40U, 641U, 0x7FFF'FFFFU, UINT32_MAX}) {
    for (const std::uint32_t number :
         {0U, value - 1, value, UINT32_MAX / value * value - 1, UINT32_MAX / value * value, UINT32_MAX}) {
      EXPECT_EQ(Divisor(value).quotient(number), number / value);
      EXPECT_EQ(Divisor(value).remainder(number), number % value);
    }
  }
}

TEST(CacheTags, InvalidationClearsOnlyTheNamedSectors) {
  Cache<8> cache(4, 4);
  cache.touch(1).add(0b1111);
  cache.touch(2).add(0b1111);
  cache.invalidate(1, 0b0110);
  EXPECT_EQ(cache.touch(1).valid(), 0b1001);
  EXPECT_EQ(cache.touch(2).valid(), 0b1111);
}

TEST(CacheTags, ACacheOfNoLinesHoldsOne) {
  Cache<8> cache(0, 4);
  hits(cache, 1);
  EXPECT_TRUE(hits(cache, 1));
  hits(cache, 2);
  EXPECT_FALSE(hits(cache, 1));
}

TEST(InFlight, AnEntryIsHeldForTheAverageLatency) {
  InFlightLimit limit(2, Cycles(100));
  limit.depart(cycle(5));
  EXPECT_EQ(limit.next_free(), kStart);
  limit.depart(cycle(7));
  EXPECT_EQ(limit.next_free(), cycle(5 + 100));
  limit.depart(cycle(105));
  EXPECT_EQ(limit.next_free(), cycle(7 + 100));
  limit.answered_after(Cycles(420));
  EXPECT_EQ(limit.next_free(), cycle(7 + 100 + (420 - 100) / 32));
  for (int answer = 0; answer < 1000; ++answer) limit.answered_after(Cycles(420));
  EXPECT_EQ(limit.next_free(), cycle(7 + 420));
}

struct OneSm {
  explicit OneSm(const Overrides& overrides = {}) : arch(toy(overrides)), memory(arch, arch.l1.bytes) {}

  Completion access(Instant at, LineAccess one, Direction direction) {
    const std::span lines(&one, 1);
    if (direction == Direction::Read) return memory.read(at, lines, counters);
    return direction == Direction::Write ? memory.write(at, lines) : memory.bypass(at, lines, direction);
  }
  Completion read(std::uint64_t at, LineAccess one) { return access(cycle(at), one, Direction::Read); }
  Completion write(std::uint64_t at, LineAccess one) { return access(cycle(at), one, Direction::Write); }
  bool misses(LineAccess one) {
    const Completion completion = read(0, one);
    return completion.first < completion.end;
  }
  std::uint64_t read_constants(const std::vector<LineAccess>& lines) {
    return memory.read_constant(lines, counters).count();
  }

  Arch arch;
  SmMemory memory;
  SpaceCounters counters;
};

// How long a request waits to leave, after `before`.
Probe departure(const Overrides& overrides, Direction direction, const std::function<void(OneSm&)>& before) {
  return [=](Instant at) {
    OneSm sm(overrides);
    before(sm);
    sm.access(at, line(999), direction);
    return sm.memory.request(sm.memory.sent() - 1).time - at;
  };
}

// That many requests for different lines, all at the start.
auto after(LineId requests, Direction direction, LineAccess shape = line(0)) {
  return [=](OneSm& sm) {
    LineAccess access = shape;
    for (access.line = 1; access.line <= requests; ++access.line) sm.access(kStart, access, direction);
  };
}

TEST(L1, AMissCompletesWithItsAnswer) {
  OneSm sm;
  const Completion miss = sm.read(7, line(1));
  EXPECT_EQ(sm.memory.request(0).time, cycle(7));
  EXPECT_FALSE(sm.memory.is_answered(miss));
  sm.memory.answer_next(cycle(407));
  ASSERT_TRUE(sm.memory.is_answered(miss));
  EXPECT_EQ(sm.memory.time_of(miss), cycle(407));
}

TEST(L1, AnAccessCompletesWithItsSlowestLine) {
  OneSm sm;
  const Completion both = sm.memory.read(kStart, std::vector{line(1), line(2)}, sm.counters);
  sm.memory.answer_next(cycle(400));
  EXPECT_FALSE(sm.memory.is_answered(both));
  sm.memory.answer_next(cycle(101));
  EXPECT_EQ(sm.memory.time_of(both), cycle(400));
}

TEST(L1, AHitOnALineInFlightWaitsForItAndSendsNothing) {
  OneSm early;
  early.read(0, line(1));
  const Completion hit = early.read(1, line(1));
  EXPECT_EQ(early.memory.sent(), 1);
  EXPECT_EQ(early.counters.lookups, 2);
  EXPECT_EQ(early.counters.hits, 1);
  EXPECT_FALSE(early.memory.is_answered(hit));
  early.memory.answer_next(cycle(400));
  EXPECT_EQ(early.memory.time_of(hit), cycle(400));

  // The answer may be known long before it arrives.
  EXPECT_TRUE(waits_until(400, [](Instant at) {
    OneSm sm;
    sm.read(0, line(1));
    sm.memory.answer_next(cycle(400));
    return std::max(at, sm.memory.time_of(sm.access(at, line(1), Direction::Read))) - at;
  }));
}

TEST(L1, AsksOnlyForTheMissingSectors) {
  OneSm sm(sectored());
  sm.read(0, line(1, 0b0011));
  sm.read(0, line(1, 0b0110));
  EXPECT_EQ(sm.memory.request(1).access.sectors, 0b0100);
  EXPECT_EQ(sm.counters.lookups, 4);
  EXPECT_EQ(sm.counters.hits, 1);
  EXPECT_FALSE(sm.misses(line(1, 0b0111)));
}

TEST(L1, EvictsTheLeastRecentlyUsedLine) {
  OneSm sm({"l1.bytes=512"});
  for (const LineId id : {1, 2, 3, 4, 1, 5}) sm.read(0, line(id));
  EXPECT_FALSE(sm.misses(line(1)));
  EXPECT_TRUE(sm.misses(line(2)));
}

TEST(L1, WritesThroughAndAllocatesOrInvalidates) {
  for (const bool allocates : {true, false}) {
    OneSm sm(sectored({allocates ? "l1.write_allocate=true" : "l1.write_allocate=false"}));
    sm.read(0, line(1, 0b0011));
    sm.write(0, line(1, 0b0001));
    sm.write(0, line(2));
    EXPECT_EQ(sm.memory.sent(), 3);
    EXPECT_EQ(sm.memory.request(1).direction, Direction::Write);
    EXPECT_FALSE(sm.misses(line(1, 0b0010)));
    EXPECT_EQ(sm.misses(line(1, 0b0001)), !allocates);
    EXPECT_EQ(sm.misses(line(2)), !allocates);
  }
}

TEST(L1, ABypassNeitherHitsNorFills) {
  OneSm sm;
  sm.read(0, line(1));
  sm.memory.bypass(kStart, std::vector{line(1), line(2)}, Direction::Read);
  EXPECT_EQ(sm.memory.sent(), 3);
  EXPECT_TRUE(sm.misses(line(2)));
}

TEST(SmLink, FillsAtItsRateButNoFasterThanItsRequestInterval) {
  const auto read_after = [](const Overrides& overrides, Sectors sectors) {
    return departure(sectored(overrides), Direction::Read, after(1, Direction::Read, line(0, sectors)));
  };
  EXPECT_TRUE(waits_until(3 * 32 / 16, read_after({"l1.fill_bytes_per_cycle=16"}, 0b0111)));
  // A sector takes a quarter of a cycle.
  EXPECT_TRUE(waits_until(1, read_after({}, 1)));
  EXPECT_TRUE(waits_until(5, read_after({"l1.request_interval=5"}, 1)));
  EXPECT_EQ(read_after({"l1.request_interval=0"}, 1)(kStart).count(), 0);
}

TEST(SmLink, StoresAtItsRateWithTheirByteMasks) {
  const auto write_after = [](bool is_partial, Overrides overrides = {}) {
    overrides.emplace_back("l1.store_bytes_per_cycle=16");
    return departure(sectored(overrides), Direction::Write,
                     after(1, Direction::Write, {.sectors = 0b0011, .is_partial = is_partial}));
  };
  EXPECT_TRUE(waits_until(2 * 2, write_after(false)));
  EXPECT_TRUE(waits_until((2 + 1) * 2, write_after(true)));
  EXPECT_TRUE(waits_until((2 + 3) * 2, write_after(true, {"l2.write_mask_sectors=3"})));
}

TEST(SmLink, ARequestNeverOvertakesAnEarlierOne) {
  const Overrides slow_fills{"l1.fill_bytes_per_cycle=16"};
  EXPECT_EQ(departure(slow_fills, Direction::Write, after(1, Direction::Read))(kStart).count(), 0);
  EXPECT_TRUE(waits_until(128 / 16, departure(slow_fills, Direction::Write, after(2, Direction::Read))));
}

// After n requests the link is free at cycle n, and the first request's entry at 100.
TEST(SmLink, LimitsReadsAndWritesInFlightApart) {
  const Overrides limits{"l1.reads_in_flight=3", "l1.writes_in_flight=5"};
  EXPECT_TRUE(waits_until(2, departure(limits, Direction::Read, after(2, Direction::Read))));
  EXPECT_TRUE(waits_until(100, departure(limits, Direction::Read, after(3, Direction::Read))));
  EXPECT_TRUE(waits_until(4, departure(limits, Direction::Write, after(4, Direction::Write))));
  EXPECT_TRUE(waits_until(100, departure(limits, Direction::Write, after(5, Direction::Write))));
  EXPECT_TRUE(waits_until(100, departure(limits, Direction::Write, after(5, Direction::Atomic))));
  EXPECT_TRUE(waits_until(4, departure(limits, Direction::Read, after(5, Direction::Write))));
}

TEST(SmLink, SlowAnswersHoldTheEntriesLonger) {
  EXPECT_TRUE(waits_until(100 + (420 - 100) / 32, departure({"l1.reads_in_flight=1"}, Direction::Read, [](OneSm& sm) {
                            sm.read(0, line(1));
                            sm.memory.answer_next(cycle(420));
                          })));
}

TEST(SmLink, MissesMayHoldOnlyAShareOfL1) {
  const auto expect_in_flight = [](LineId most, Overrides overrides) {
    overrides.emplace_back("l1.bytes=1024");
    EXPECT_TRUE(waits_until(most - 1, departure(overrides, Direction::Read, after(most - 1, Direction::Read))));
    EXPECT_TRUE(waits_until(100, departure(overrides, Direction::Read, after(most, Direction::Read))));
  };
  expect_in_flight(6, {});
  expect_in_flight(4, {"l1.miss_share=0.5"});
  expect_in_flight(8, {"l1.miss_share=1"});
  // One always may.
  EXPECT_EQ(departure({"l1.miss_share=0"}, Direction::Read, after(0, Direction::Read))(kStart).count(), 0);
  EXPECT_TRUE(waits_until(100, departure({"l1.miss_share=0"}, Direction::Read, after(1, Direction::Read))));
}

TEST(SmLink, KeepsAnyNumberOfUnansweredRequests) {
  OneSm sm;
  after(5000, Direction::Read)(sm);
  for (LineId id = 1; id <= 5000; ++id) ASSERT_EQ(sm.memory.request(id - 1).access.line, id);
}

TEST(ConstantCache, EachMissAddsItsLatency) {
  OneSm sm({"constant_cache.miss_latency=30"});
  EXPECT_EQ(sm.read_constants({line(1)}), 30);
  EXPECT_EQ(sm.read_constants({line(1)}), 0);
  EXPECT_EQ(sm.read_constants({line(1), line(2), line(3)}), 2 * 30);
  EXPECT_EQ(sm.memory.sent(), 0);
}

TEST(ConstantCache, ASetHoldsAsManyLinesAsItHasWays) {
  // Of eight lines in all; reads `lines` lines of one set twice.
  const auto second_pass = [](std::uint32_t ways, std::uint32_t lines, Overrides overrides) {
    overrides.insert(overrides.end(), {"constant_cache.bytes=512", "constant_cache.miss_latency=1"});
    OneSm sm(overrides);
    std::vector<LineAccess> set;
    for (LineId last = 0; set.size() < lines; set.push_back(line(last))) {
      last = line_where([&](LineId id) { return even_hash(id, 8 / ways) == 0; }, last);
    }
    sm.read_constants(set);
    return sm.read_constants(set);
  };
  EXPECT_EQ(second_pass(4, 4, {}), 0);
  EXPECT_EQ(second_pass(4, 5, {}), 5);
  EXPECT_EQ(second_pass(2, 2, {"constant_cache.ways=2"}), 0);
  EXPECT_EQ(second_pass(2, 3, {"constant_cache.ways=2"}), 3);
}

TEST(ConstantCache, ScalarLoadsFillItFromL2AndLeaveL1Alone) {
  OneSm sm;
  for (int pass = 0; pass < 2; ++pass) sm.memory.read_scalar(kStart, std::vector{line(1)}, sm.counters);
  EXPECT_EQ(sm.memory.sent(), 1);
  EXPECT_TRUE(sm.misses(line(1)));
}

TEST(Lookahead, NoAnswerMattersBeforeTheOldestRequestCouldHitL2) {
  OneSm sm;
  EXPECT_EQ(sm.memory.earliest_input(), kNever);
  sm.read(7, line(1));
  sm.read(30, line(2));
  EXPECT_EQ(sm.memory.earliest_input(), cycle(7 + 100));
  sm.memory.answer_next(cycle(407));
  EXPECT_EQ(sm.memory.earliest_input(), cycle(30 + 100));
  sm.memory.answer_next(cycle(430));
  EXPECT_EQ(sm.memory.earliest_input(), kNever);
}

struct Interconnection : ::testing::Test {
  Interconnection() {
    for (std::uint32_t sm = 0; sm < sms.size(); ++sm) interconnect.connect(sms[sm].memory, sm);
  }

  std::array<OneSm, 2> sms{OneSm(), OneSm()};
  MemoryCounters counters;
  ChipMemory chip{sms[0].arch, {}, counters};
  Interconnect interconnect{chip};
};

TEST_F(Interconnection, ServesOnlyRequestsBeforeTheSafeTime) {
  sms[0].read(50, line(1));
  interconnect.serve(cycle(50));
  EXPECT_EQ(sms[0].memory.answered(), 0);
  interconnect.serve(cycle(51));
  EXPECT_EQ(sms[0].memory.answered(), 1);
  EXPECT_EQ(interconnect.last_answer(), cycle(50 + 400));
}

TEST_F(Interconnection, ServesTheSmsInOrderOfTime) {
  const Completion third = sms[0].read(6, line(1));
  const Completion first = sms[1].read(4, line(2));
  const Completion second = sms[1].read(5, line(3));
  const Completion fourth = sms[1].read(7, line(4));
  interconnect.serve(cycle(100));
  // DRAM starts one every 2 cycles.
  EXPECT_EQ(sms[1].memory.time_of(first), cycle(404));
  EXPECT_EQ(sms[1].memory.time_of(second), cycle(406));
  EXPECT_EQ(sms[0].memory.time_of(third), cycle(408));
  EXPECT_EQ(sms[1].memory.time_of(fourth), cycle(410));
}

TEST_F(Interconnection, TiesGoToTheNextSmInEachWindow) {
  for (const LineId window : {1, 2, 3}) {
    const std::uint64_t at = 1000 * window;
    const std::array reads{sms[0].read(at, line(2 * window)), sms[1].read(at, line(2 * window + 1))};
    interconnect.serve(cycle(at + 100));
    const std::size_t winner = window % 2;
    EXPECT_EQ(sms[winner].memory.time_of(reads[winner]), cycle(at + 400));
    EXPECT_EQ(sms[1 - winner].memory.time_of(reads[1 - winner]), cycle(at + 402));
  }
}

}  // namespace
}  // namespace gpusim::sim::testing
