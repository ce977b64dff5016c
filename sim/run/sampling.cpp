#include "sim/run/sampling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {
namespace {

// Where some blocks are twice as long as others, a draw of fewer may have none of the long ones that end the launch.
constexpr std::uint64_t kFewestUnevenBlocks = 64;
// A round is as many blocks as the sample's SMs hold at once. Rounds are left out once a sample would pass this many
// instructions, down to the least that shows a steady rate.
constexpr std::uint64_t kMostInstructions = 2'000'000;
constexpr std::uint64_t kLeastRounds = 6;

double real(std::uint64_t count) { return static_cast<double>(count); }
// The golden-ratio sequence: from 0 to 1, and evenly spread over any run of `index`.
double golden(std::uint64_t index) { return std::fmod(0.5 + real(index) * (std::numbers::phi - 1), 1); }

// Rounded up, so that the sample has an SM as busy as the busiest of the launch.
std::uint64_t blocks_of_sms(const Arch& arch, std::uint64_t sms, std::uint64_t blocks) {
  return divide_up(blocks * sms, std::min<std::uint64_t>(arch.sms, blocks));
}

// A Fibonacci lattice: it advances evenly through the grid, and covers the columns evenly too.
std::vector<std::uint64_t> spread_blocks(isa::Dim3 grid, std::uint64_t count, bool in_order) {
  const std::uint64_t total = grid.count();
  const double stratum = real(total) / real(count);
  // Where a row holds several strata, the column is drawn from the whole row; very small strata would then repeat
  // blocks.
  constexpr double kLeastStratum = 4;
  const bool draws_from_rows = grid.x < total && grid.x > stratum && stratum >= kLeastStratum;
  std::vector<std::uint64_t> blocks(count);
  for (std::uint64_t i = 0; i < count; ++i) {
    const auto row = static_cast<std::uint64_t>((real(i) + 0.5) * stratum) / grid.x;
    const auto first = static_cast<std::uint64_t>(real(i) * stratum);
    const std::uint64_t width = std::max<std::uint64_t>(1, static_cast<std::uint64_t>(real(i + 1) * stratum) - first);
    blocks[i] = draws_from_rows ? row * grid.x + static_cast<std::uint64_t>(golden(i) * grid.x)
                                : std::min(total - 1, first + static_cast<std::uint64_t>(golden(i) * real(width)));
  }
  if (in_order) return blocks;
  // Where rounds are left out, their rate is read off a part of the run, so every part must draw on the whole grid.
  // A step coprime to the count permutes the blocks, and one near an irrational share of it mixes them well.
  auto step = static_cast<std::uint64_t>(real(count) * (std::numbers::sqrt2 - 1));
  while (std::gcd(step, count) != 1) ++step;
  std::vector<std::uint64_t> mixed(count);
  for (std::uint64_t i = 0; i < count; ++i) mixed[i] = blocks[i * step % count];
  return mixed;
}

// Estimates what runs of blocks fetch from DRAM, from what neighbours share and from the size of each buffer.
class Footprints {
 public:
  Footprints(const Arch& arch, isa::Dim3 grid, const BlockSurvey& survey, double resident)
      : extents_{real(grid.x), real(grid.y), real(grid.z)},
        capacity_(real(std::max(arch.l3.bytes, arch.l2.bytes / arch.l2.partitions))) {
    // Neighbours along an axis share their data if they run together, or if what passes between them fits the cache.
    for (double distance = 1; sharing_axes_ < 3; distance *= extents_[sharing_axes_++]) {
      double between = 0;
      for (const BufferUse& use : survey.buffers) between += fetched(use, distance);
      if (distance >= resident && between > capacity_) break;
    }
  }

  // By the first `blocks` of the grid.
  double fetched(const BufferUse& use, double blocks) const {
    double bytes = use.bytes;
    for (int axis = 0; axis < 3; ++axis) {
      const double along = std::clamp(blocks, 1.0, extents_[axis]);
      bytes *= 1 + (along - 1) * (axis < sharing_axes_ ? 1 - std::min(use.overlap[axis], 1.0) : 1);
      blocks /= along;
    }
    // Bytes beyond the buffer's size are re-reads, which hit in the proportion of the buffer that fits the cache.
    const double again = std::max(0.0, bytes - use.buffer_bytes);
    return bytes - again * std::min(1.0, capacity_ / std::max(use.buffer_bytes, 1.0));
  }

 private:
  std::array<double, 3> extents_;
  double capacity_;
  int sharing_axes_ = 0;
};

GridSharing estimate_sharing(const Arch& arch, const GpuPlan& whole, isa::Dim3 grid, const BlockSurvey& survey,
                             double fraction) {
  const double blocks = real(grid.count());
  const double resident = std::min(blocks, real(whole.sms) * whole.blocks_per_sm);
  const Footprints footprints(arch, grid, survey, resident);
  GridSharing sharing{.first_round = static_cast<std::uint64_t>(resident)};
  for (const BufferUse& use : survey.buffers) {
    BufferSharing& buffer = sharing.buffers.emplace_back();
    if (use.bytes == 0) continue;
    const double in_all = footprints.fetched(use, blocks);
    const double in_a_round = footprints.fetched(use, resident);
    buffer.first_touch = in_all / (use.bytes * blocks);
    if (blocks > resident) buffer.new_in_round = (in_all - in_a_round) / (in_a_round * (blocks / resident - 1));
    // Of the reads that a block shares with others that run beside it, an H100 merges about half, by its counters.
    constexpr double kMergedShare = 0.5;
    if (arch.l2.merge_cycles > Cycles(0)) buffer.merged = kMergedShare * std::min(1.0, use.concurrent_overlap);
    if (!use.has_atomics) continue;
    // Atomics on a few lines load only a few L2 slices, however many SMs issue them.
    const double lines = std::ceil(in_a_round / arch.line_bytes);
    buffer.atomic_crowding = std::clamp(arch.l2.slices / lines, 1.0, 1 / fraction);
  }
  return sharing;
}

}  // namespace

GpuPlan plan_sample(const Arch& arch, const GpuPlan& whole, isa::Dim3 grid, const BlockSurvey& survey,
                    std::uint32_t sms) {
  const std::uint64_t total = grid.count();
  const std::uint64_t busy_sms = std::min<std::uint64_t>(whole.sms, total);
  GpuPlan sample = whole;
  // A sample has at most half of the busy SMs, or else all of them.
  sample.sms = static_cast<std::uint32_t>(busy_sms / 2 >= sms ? sms : busy_sms);
  while (survey.most_instructions / 2 > survey.fewest_instructions && 4 * sample.sms <= busy_sms &&
         blocks_of_sms(arch, sample.sms, total) < kFewestUnevenBlocks)
    sample.sms *= 2;
  const std::uint64_t share = blocks_of_sms(arch, sample.sms, total);

  // Only whole rounds are left out, so that the last, partial one is timed as it is.
  const std::uint64_t round = std::uint64_t{sample.sms} * whole.blocks_per_sm;
  const std::uint64_t instructions = std::max<std::uint64_t>(survey.instructions + survey.spill_instructions, 1);
  const std::uint64_t rounds = std::max(kLeastRounds, kMostInstructions / (round * instructions));
  const std::uint64_t count = std::min(share, rounds * round + share % round);
  if (count == total) return whole;

  sample.blocks = spread_blocks(grid, count, count == share);
  sample.memory_share = real(share) / real(total);

  sample.sharing = estimate_sharing(arch, whole, grid, survey, sample.memory_share);
  return sample;
}

GpuResult extrapolate(const Arch& arch, const GpuPlan& sample, isa::Dim3 grid, const GpuResult& result) {
  const std::uint64_t timed = sample.blocks.size();
  GpuResult whole{.cycles = result.cycles, .stopped_after = result.stopped_after};
  whole.counters.add(result.counters, real(grid.count()) / real(timed));
  if (sample.trace != nullptr) {
    // The followers' part of DRAM's traffic is known, and need not be the leaders'.
    const double weight = real(grid.count()) / real(sample.strata.back().end);
    for (const auto bytes : {&MemoryCounters::dram_read_bytes, &MemoryCounters::dram_write_bytes})
      whole.counters.memory.*bytes = weighted(result.counters.memory.*bytes + result.followers.*bytes, weight);
  }
  const std::uint64_t skipped = blocks_of_sms(arch, sample.sms, grid.count()) - timed;
  if (skipped == 0) return whole;
  if (result.stopped_after) {
    whole.cycles = Cycles(weighted(result.cycles.count(), real(timed + skipped) / real(timed)));
    return whole;
  }

  // The skipped rounds run at the pace of the last two thirds of the timed ones, when the caches are warm.
  const std::uint64_t round = std::uint64_t{sample.sms} * sample.blocks_per_sm;
  const std::uint64_t apart = timed / round * 2 / 3 * round;
  double cycles = 0;
  for (std::uint64_t i = timed - round; i < timed; ++i)
    cycles += (result.block_starts[i] - result.block_starts[i - apart]).real();
  whole.cycles += Cycles(std::llround(cycles / real(round * apart) * real(skipped)));
  return whole;
}

}  // namespace gpusim::sim
