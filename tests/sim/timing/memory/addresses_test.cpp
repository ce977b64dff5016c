// From the addresses of lanes to lines, sectors and passes over the banks.
#include <gmock/gmock.h>

#include <random>
#include <utility>

#include "sim/timing/memory/coalescer.hpp"
#include "sim/timing/memory/grid_sharing.hpp"
#include "sim/timing/memory/shared_banks.hpp"
#include "tests/sim/timing/toy_gpu.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Pair;
using ::testing::SizeIs;

// Of a 32-lane wave.
MemoryAccess scattered(std::uint32_t bytes, const std::function<std::uint64_t(int)>& address_of_lane) {
  MemoryAccess access{.pattern = AddressPattern::Scattered, .bytes = bytes, .lanes = kWholeWarp};
  for (int lane = 0; lane < kMaxLanes; ++lane) access.addresses[lane] = address_of_lane(lane);
  return access;
}

MemoryAccess strided(std::uint32_t bytes, std::uint64_t stride, std::uint64_t base = 0) {
  return scattered(bytes, [=](int lane) { return base + stride * lane; });
}

MemoryAccess contiguous(std::uint32_t bytes, std::uint64_t base, LaneMask lanes = kWholeWarp) {
  return {.pattern = AddressPattern::Contiguous, .bytes = bytes, .lanes = lanes, .base = base};
}

MemoryAccess uniform(std::uint32_t bytes, std::uint64_t address) {
  return {.pattern = AddressPattern::Uniform, .bytes = bytes, .lanes = kWholeWarp, .base = address};
}

// The lines of 128 bytes, each with its sectors of 32.
std::vector<std::pair<LineId, int>> lines_of(const MemoryAccess& access, isa::Space space = isa::Space::Global) {
  Coalescer coalescer(128, 32, 32);
  std::vector<LineAccess> lines;
  if (space == isa::Space::Local) {
    coalescer.local(access, 10 * 128, lines);
  } else if (access.texel_count > 0) {
    coalescer.texture(access, lines);
  } else {
    coalescer.global(access, lines);
  }
  std::vector<std::pair<LineId, int>> pairs(lines.size());
  std::ranges::transform(lines, pairs.begin(), [](const LineAccess& one) { return std::pair(one.line, one.sectors); });
  return pairs;
}

TEST(Coalescing, OneWordPastALineTakesAnother) {
  EXPECT_THAT(lines_of(contiguous(4, 128)), ElementsAre(Pair(1, 0b1111)));
  EXPECT_THAT(lines_of(contiguous(4, 132)), ElementsAre(Pair(1, 0b1111), Pair(2, 0b0001)));
  EXPECT_THAT(lines_of(contiguous(4, 124)), ElementsAre(Pair(0, 0b1000), Pair(1, 0b1111)));
  EXPECT_THAT(lines_of(uniform(4, 28)), ElementsAre(Pair(0, 0b0001)));
  EXPECT_THAT(lines_of(uniform(4, 32)), ElementsAre(Pair(0, 0b0010)));
}

TEST(Coalescing, IdleLanesAskForNothing) {
  EXPECT_THAT(lines_of(contiguous(4, 0, 0x0000'FF00)), ElementsAre(Pair(0, 0b0010)));
  EXPECT_THAT(lines_of(contiguous(4, 0, 0x0001'FF00)), ElementsAre(Pair(0, 0b0110)));
  EXPECT_THAT(lines_of(contiguous(4, 0, 0x8000'0001)), ElementsAre(Pair(0, 0b1001)));
}

TEST(Coalescing, EachLineComesOnceInTheOrderOfItsFirstLane) {
  EXPECT_THAT(lines_of(scattered(4, [](int lane) { return (lane % 2 == 0 ? 640 : 128) + lane / 16 * 64; })),
              ElementsAre(Pair(5, 0b0101), Pair(1, 0b0101)));
  EXPECT_THAT(lines_of(strided(4, 64)), AllOf(SizeIs(16), Each(Pair(::testing::_, 0b0101))));
  EXPECT_THAT(lines_of(strided(4, 128)), SizeIs(32));
}

TEST(Coalescing, AWideAccessMayCrossALine) {
  EXPECT_THAT(lines_of(uniform(32, 96)), ElementsAre(Pair(0, 0b1000)));
  EXPECT_THAT(lines_of(uniform(32, 112)), ElementsAre(Pair(0, 0b1000), Pair(1, 0b0001)));
}

TEST(Coalescing, LocalMemoryHasARowForEachWord) {
  EXPECT_THAT(lines_of(uniform(8, 12), isa::Space::Local), ElementsAre(Pair(10 + 3, 0b1111), Pair(10 + 4, 0b1111)));
  // Each lane at an index of its own.
  EXPECT_THAT(lines_of(strided(4, 4), isa::Space::Local), SizeIs(32));
}

TEST(Coalescing, TheTexelsOfAFetchShareLines) {
  MemoryAccess access{.bytes = 4, .lanes = 1, .texel_count = 3};
  access.texels[0][0] = 128;
  access.texels[1][0] = 256;
  access.texels[2][0] = 160;
  EXPECT_THAT(lines_of(access), ElementsAre(Pair(1, 0b0011), Pair(2, 0b0001)));
}

TEST(Coalescing, BuffersKeepTheirLinesApart) {
  const std::uint64_t first = isa::kBufferBase;
  EXPECT_EQ(line_id(first + 128, 7), line_id(first, 7) + 1);
  // Eight slots apart, two lines agree in their low 32 bits.
  EXPECT_NE(line_id(first + (std::uint64_t{8} << kBufferSlotBits), 7), line_id(first, 7));
}

int passes(const MemoryAccess& access, const Overrides& overrides = {}) {
  return bank_passes(toy(overrides).shared, access, false).taken;
}

TEST(SharedBanks, WordsOfOneBankTakeAPassEach) {
  EXPECT_EQ(passes(strided(4, 4)), 1);
  EXPECT_EQ(passes(strided(4, 8)), 2);
  EXPECT_EQ(passes(strided(4, 124)), 1);
  EXPECT_EQ(passes(strided(4, 128)), 32);
  EXPECT_EQ(passes(strided(4, 132)), 1);
  EXPECT_EQ(bank_passes(toy().shared, strided(4, 128), false).without_conflicts, 1);
}

TEST(SharedBanks, LanesAtOneWordShareAPassUnlessAtomic) {
  for (const MemoryAccess& access : {uniform(4, 8), strided(4, 0, 8)}) {
    EXPECT_EQ(passes(access), 1);
    EXPECT_EQ(bank_passes(toy().shared, access, true).taken, 32);
  }
  EXPECT_EQ(passes(strided(1, 1)), 1);
}

TEST(SharedBanks, APhaseServesAsManyLanesAsFillTheBanks) {
  EXPECT_EQ(passes(contiguous(4, 0, first_lanes(32))), 1);
  EXPECT_EQ(passes(contiguous(4, 0, first_lanes(33))), 2);
  EXPECT_EQ(passes(contiguous(4, 0), {"shared.banks=16"}), 2);
  for (const std::uint32_t bytes : {8, 16}) {
    EXPECT_EQ(passes(contiguous(bytes, 0)), bytes / 4);
    EXPECT_EQ(passes(strided(bytes, bytes)), bytes / 4);
  }
}

TEST(SharedBanks, WideLoadsOfPairsMayMerge) {
  const MemoryAccess pairs = scattered(8, [](int lane) { return lane / 2 * 8; });
  EXPECT_EQ(passes(pairs), 2);
  EXPECT_EQ(passes(pairs, {"shared.merges_pairs=true"}), 1);
  EXPECT_EQ(passes(strided(8, 8), {"shared.merges_pairs=true"}), 2);
}

TEST(SharedBanks, WiderBanksServeDoublesInOnePass) {
  const Overrides wide{"shared.bank_bytes=8"};
  EXPECT_EQ(passes(contiguous(8, 0), wide), 1);
  EXPECT_EQ(passes(strided(8, 8), wide), 1);
  EXPECT_EQ(passes(strided(4, 8), wide), 1);
  EXPECT_EQ(passes(strided(4, 128), wide), 16);
  EXPECT_EQ(passes(strided(4, 256), wide), 32);
}

TEST(SharedBanks, TheMemoChangesNoAnswer) {
  for (const char* width : {"shared.bank_bytes=4", "shared.bank_bytes=8"}) {
    const SharedTiming shared = toy({width}).shared;
    for (const std::uint32_t bytes : {1, 4, 8}) {
      std::mt19937 random(bytes);
      BankMemo memo;
      for (int pattern = 0; pattern < 50; ++pattern) {
        MemoryAccess access = scattered(bytes, [&](int) { return random() % 256 * bytes; });
        for (int shift = 0; shift < 4; ++shift) {
          ASSERT_EQ(memo.passes(shared, access, false).taken, bank_passes(shared, access, false).taken);
          for (std::uint64_t& address : access.addresses) address += bytes;
        }
      }
    }
  }
}

TEST(SampledReuse, LinesAreFetchedInTheGivenProportions) {
  const GridSharing sharing{.buffers = {{.first_touch = 0.2, .new_in_round = 0.5}}, .first_round = 10};
  const auto shares = [&](std::uint32_t buffer, std::uint64_t block) {
    constexpr LineId kLines = 10'000;
    std::vector<LineAccess> lines;
    for (LineId id = 0; id < kLines; ++id) lines.push_back(line(id));
    sharing.apply(lines, buffer, block, Direction::Read);
    std::array<double, 3> by_fetcher{};
    for (const LineAccess& one : lines) by_fetcher[static_cast<std::size_t>(one.fetcher)] += 1.0 / kLines;
    return by_fetcher;
  };
  const auto about = [](double share) { return ::testing::DoubleNear(share, 0.02); };
  EXPECT_THAT(shares(0, 9), ElementsAre(about(0.2), about(0.8), 0));
  EXPECT_THAT(shares(0, 10), ElementsAre(about(0.2), about(0.3), about(0.5)));
  EXPECT_THAT(shares(1, 10), ElementsAre(about(1), 0, 0));
}

}  // namespace
}  // namespace gpusim::sim::testing
