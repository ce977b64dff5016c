// A trace gives back what was recorded, in few bytes.
#include "sim/timing/memory/access_trace.hpp"

#include <gmock/gmock.h>

#include <array>
#include <random>
#include <tuple>
#include <utility>

namespace gpusim::sim::testing {
namespace {

struct Recorded {
  Direction direction = Direction::Read;
  std::vector<LineAccess> lines;
};
using RecordedWave = std::vector<Recorded>;
// The access's number, its direction, and the line's id, sectors, is_partial, is_sparse and repeats.
using ReplayedLine = std::tuple<std::uint32_t, Direction, LineId, Sectors, bool, bool, int>;

ReplayedLine replayed(std::uint32_t access, Direction direction, const LineAccess& line) {
  return {access, direction, line.line, line.sectors, line.is_partial, line.is_sparse, line.repeats};
}

std::vector<ReplayedLine> lines_of(const RecordedWave& wave) {
  std::vector<ReplayedLine> all;
  for (std::uint32_t number = 1; const Recorded& access : wave) {
    for (const LineAccess& line : access.lines) all.push_back(replayed(number, access.direction, line));
    ++number;
  }
  return all;
}

std::vector<ReplayedLine> lines_of(WaveTraceReader reader) {
  std::vector<ReplayedLine> all;
  for (std::vector<LineAccess> lines; !reader.is_done();) {
    const std::uint32_t number = reader.next_access();
    const Direction direction = reader.take(lines);
    for (const LineAccess& line : lines) all.push_back(replayed(number, direction, line));
  }
  return all;
}

// Two blocks go into each piece.
AccessTrace trace_of(const std::vector<RecordedWave>& waves, std::uint32_t waves_per_block = 1) {
  AccessTrace trace(waves_per_block);
  std::vector<WaveTraceWriter> writers(waves_per_block);
  TracedBlocks piece;
  for (std::size_t done = 0; const RecordedWave& wave : waves) {
    for (const Recorded& access : wave) writers[done % waves_per_block].add(access.direction, access.lines);
    if (++done % waves_per_block == 0) piece.add(writers);
    if (done % (std::size_t{2} * waves_per_block) == 0 || done == waves.size()) trace.append(std::exchange(piece, {}));
  }
  return trace;
}

WaveTraceReader first_wave_of(const AccessTrace& trace) {
  std::vector<WaveTraceReader> readers;
  trace.open(0, readers);
  return readers.at(0);
}

Recorded random_access(std::mt19937& random) {
  Recorded access{static_cast<Direction>(random() % 3), std::vector<LineAccess>(random() % 3 * (random() % 40))};
  const auto base = static_cast<LineId>(random()), spread = static_cast<LineId>(random() >> random() % 32);
  const auto sector_kind = random() % 3;
  const bool is_uneven = random() % 4 == 0;
  for (LineAccess& line : access.lines) {
    line.line = base + static_cast<LineId>(random() & spread);
    line.sectors = static_cast<Sectors>(sector_kind == 0   ? 6
                                        : sector_kind == 1 ? 1 << random() % 4
                                                           : 1 + random() % 15);
    if (!is_uneven) continue;
    line.is_partial = random() % 2 == 0;
    line.is_sparse = random() % 2 == 0;
    line.repeats = static_cast<std::uint16_t>(random() % (kMostTracedRepeats + 1));
  }
  return access;
}

// Some lanes come back to their lines or go on to later ones, and a few go elsewhere.
Recorded random_return(const Recorded& earlier, std::mt19937& random) {
  Recorded access;
  for (LineAccess line : earlier.lines) {
    line.line += static_cast<LineId>(random() % 8 == 0 ? random() : random() % 4);
    if (random() % 3 != 0) access.lines.push_back(line);
  }
  return access;
}

TEST(BitStreams, KeepFieldsOfEveryWidthAtEveryOffset) {
  for (int offset = 0; offset < 8; ++offset) {
    for (int width = 0; width <= kWidestField; ++width) {
      const std::uint64_t ones = (std::uint64_t{1} << width) - 1;
      BitWriter writer;
      writer.put(0, offset);
      writer.put(ones, width);
      writer.put_small(ones / 2);
      std::vector<std::uint8_t> bytes(writer.bytes().begin(), writer.bytes().end());
      bytes.resize(bytes.size() + kStreamPadding, 0xFF);
      BitReader reader(bytes.data());
      EXPECT_EQ(reader.take(offset), 0);
      EXPECT_EQ(reader.take(width), ones);
      EXPECT_EQ(reader.take_small(), ones / 2);
      EXPECT_EQ(reader.next_byte(), &bytes[writer.bytes().size()]);
    }
  }
}

TEST(AccessTraces, GiveBackRandomAccesses) {
  constexpr std::uint32_t kWavesPerBlock = 3, kBlocks = 41;
  std::mt19937 random(1);
  std::vector<RecordedWave> waves(std::size_t{kWavesPerBlock} * kBlocks);
  for (RecordedWave& wave : waves) {
    wave.resize(random() % 20);
    for (std::size_t i = 0; i < wave.size(); ++i)
      wave[i] = i > 0 && random() % 2 == 0 ? random_return(wave[i - 1], random) : random_access(random);
  }
  const AccessTrace trace = trace_of(waves, kWavesPerBlock);
  std::vector<WaveTraceReader> readers;
  for (std::uint32_t block = 0; block < kBlocks; ++block) trace.open(block, readers);
  ASSERT_EQ(readers.size(), waves.size());
  std::uint64_t lines = 0;
  for (std::size_t wave = 0; wave < waves.size(); ++wave) {
    EXPECT_EQ(readers[wave].accesses(), waves[wave].size());
    EXPECT_EQ(lines_of(readers[wave]), lines_of(waves[wave]));
    lines += lines_of(waves[wave]).size();
  }
  EXPECT_EQ(trace.lines(), lines);
}

TEST(AccessTraces, SpanLongRunsOfHitsAndTheWholeRangeOfIds) {
  RecordedWave wave(300'000);
  wave[200'000].lines = {{.line = UINT32_MAX, .sectors = 3}, {.line = 0, .sectors = 8}};
  const AccessTrace trace = trace_of({wave});
  EXPECT_EQ(first_wave_of(trace).accesses(), 300'000);
  EXPECT_EQ(lines_of(first_wave_of(trace)), lines_of(wave));
}

TEST(AccessTraces, CapTheRepeatsOfAnAtomic) {
  const AccessTrace trace = trace_of({{{Direction::Atomic, {{.sectors = 1, .repeats = kMostTracedRepeats + 1}}}}});
  EXPECT_EQ(std::get<int>(lines_of(first_wave_of(trace)).at(0)), kMostTracedRepeats);
}

// Each lane reads so many consecutive sectors, from a random line of 64 MiB.
double bytes_a_line_to_gather(unsigned sectors) {
  constexpr LineId kTableLines = 1 << 19;
  std::mt19937 random(1);
  RecordedWave wave;
  for (std::array<LineId, 32> firsts{}; wave.size() < 100;) {
    for (LineId& first : firsts) first = static_cast<LineId>(random() % kTableLines);
    for (unsigned sector = 0; sector < sectors; ++sector) {
      Recorded& access = wave.emplace_back();
      for (const LineId first : firsts)
        access.lines.push_back({.line = first + sector / 4, .sectors = static_cast<Sectors>(1 << sector % 4)});
    }
  }
  const AccessTrace trace = trace_of({wave});
  EXPECT_EQ(lines_of(first_wave_of(trace)), lines_of(wave));
  return static_cast<double>(trace.bytes()) / static_cast<double>(trace.lines());
}

TEST(AccessTraces, TakeFewBytesForGathersAndFewerForThoseOfStructures) {
  EXPECT_LT(bytes_a_line_to_gather(1), 3);
  EXPECT_LT(bytes_a_line_to_gather(5), 1);
}

}  // namespace
}  // namespace gpusim::sim::testing
