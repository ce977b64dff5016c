#include "sim/analyse/profile.hpp"

#include <algorithm>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {
namespace {

constexpr std::size_t kMostBins = 512;
// Long enough for a few trips to DRAM.
constexpr Cycles kCloseUpCycles{2048};

void add(Timeline& timeline, std::size_t row, const WaveSpan& span) {
  const Cycles width = timeline.bin_cycles;
  const Instant until = std::min(span.until, timeline.from + width * kMostBins);
  if (timeline.rows.size() <= row) timeline.rows.resize(row + 1);
  std::vector<PhaseCycles>& bins = timeline.rows[row];
  for (Instant at = std::max(span.from, timeline.from); at < until;) {
    const std::size_t bin = (at - timeline.from) / width;
    const Instant end = std::min(until, timeline.from + width * (bin + 1));
    if (bins.size() <= bin) bins.resize(bin + 1);
    bins[bin][static_cast<std::size_t>(phase_of(span.activity))] += end - at;
    at = end;
  }
}

}  // namespace

Phase phase_of(Activity activity) {
  switch (activity) {
    case Activity::Issue: return Phase::Issue;
    case Activity::NotSelected:
    case Activity::PipeBusy:
    case Activity::RegisterBank: return Phase::Ready;
    case Activity::Dependency:
    case Activity::Branch:
    case Activity::Fetch: return Phase::Arithmetic;
    case Activity::Shared: return Phase::Shared;
    case Activity::Spill: return Phase::Spill;
    case Activity::Barrier: return Phase::Barrier;
    default: return Phase::Memory;
  }
}

std::size_t Timeline::bins() const {
  std::size_t most = 0;
  for (const std::vector<PhaseCycles>& row : rows) most = std::max(most, row.size());
  return most;
}

Timeline Timeline::coarser(std::size_t factor) const {
  Timeline result{from, bin_cycles * factor};
  for (const std::vector<PhaseCycles>& row : rows) {
    std::vector<PhaseCycles>& sums = result.rows.emplace_back(divide_up(row.size(), factor));
    for (std::size_t bin = 0; bin < row.size(); ++bin) {
      for (std::size_t phase = 0; phase < kPhases; ++phase) sums[bin / factor][phase] += row[bin][phase];
    }
  }
  return result;
}

void Profile::on_wave(const WaveSpan& span) {
  if (instructions_.size() <= span.pc) instructions_.resize(span.pc + 1);
  instructions_[span.pc][static_cast<std::size_t>(phase_of(span.activity))] += span.until - span.from;

  if (!watched_) watched_ = span.place;
  if (span.place.sm != watched_->sm || span.place.simd != watched_->simd) return;
  const std::size_t row = row_of(span.place);
  while (since_start(span.until) > whole_run_.bin_cycles * kMostBins) whole_run_ = whole_run_.coarser(2);
  add(whole_run_, row, span);
  while (close_ups_.empty() || close_ups_.back().from < span.until) {
    const Instant from =
        close_ups_.empty() ? kStart : kStart + std::max(kCloseUpCycles, since_start(close_ups_.back().from) * 2);
    close_ups_.push_back({from, kCloseUpCycles / kMostBins});
  }
  for (Timeline& close_up : close_ups_) add(close_up, row, span);
}

void Profile::on_block(const BlockSpan& span) {
  for (std::optional<WavePlace>& occupant : occupants_) {
    if (occupant && occupant->sm == span.sm && occupant->block == span.block) occupant.reset();
  }
}

std::size_t Profile::row_of(const WavePlace& wave) {
  auto row = std::ranges::find_if(
      occupants_, [&](const std::optional<WavePlace>& held) { return held && held->slot == wave.slot; });
  if (row == occupants_.end())
    row = std::ranges::find_if(occupants_, [](const std::optional<WavePlace>& held) { return !held; });
  if (row == occupants_.end()) row = occupants_.emplace(row);
  *row = wave;
  return row - occupants_.begin();
}

Timeline Profile::close_up() const {
  const Instant middle = kStart + whole_run_.bin_cycles * whole_run_.bins() / 2;
  Timeline chosen;
  for (const Timeline& candidate : close_ups_) {
    if (candidate.from <= middle) chosen = candidate;
  }
  std::erase_if(chosen.rows, [](const std::vector<PhaseCycles>& row) { return row.empty(); });
  return chosen;
}

}  // namespace gpusim::sim
