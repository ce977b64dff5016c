#include "sim/timing/memory/chip_memory.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/timing/memory/line_hash.hpp"

namespace gpusim::sim {
namespace {

// A line's stamp holds the low bits of the time at which its fill arrives. A stamp that seems further ahead
// than this has wrapped round, and lies in the past.
constexpr Cycles kLongestFill{1 << 14};

Cycles wait_for_fill(CacheLine& line, Instant at) {
  const Cycles wait((line.stamp - cycle_number(at)) & CacheLine::kStampMask);
  if (wait < kLongestFill) return wait;
  line.stamp = cycle_number(at);
  return Cycles(0);
}

bool is_dirty(const CacheLine& line) { return line.dirty != 0; }
bool is_partly_written(const CacheLine& line) { return (line.dirty & ~line.valid) != 0; }

Sectors whole_line(const Arch& arch) { return static_cast<Sectors>((1U << arch.line_bytes / arch.sector_bytes) - 1); }

std::int64_t lines_in(std::int64_t bytes, const Arch& arch, double share) {
  return std::llround(static_cast<double>(bytes) * share / arch.line_bytes);
}

}  // namespace

ChipMemory::ChipMemory(const Arch& arch, MemoryShare shares, MemoryCounters& counters)
    : arch_(arch),
      counters_(&counters),
      home_shift_(arch.line_shift_for(arch.l2.home_bytes)),
      slice_shift_(arch.line_shift_for(arch.l2.interleave_bytes)),
      dram_(arch, shares.rest),
      merger_(arch.l2.merge_cycles) {
  const double share = shares.rest;
  const L2Config& l2 = arch.l2;
  // A share of the GPU gets fewer private partitions, but all of those that fetch through a home partition.
  const int partitions = l2.far_latency > Cycles(0) ? l2.partitions : UnitShare(l2.partitions, share).count;
  l2_.assign(partitions, Cache(lines_in(l2.bytes, arch, share / partitions), l2.ways));

  const UnitShare slices(l2.slices, share / partitions);
  const UnitShare readers(l2.slices, shares.l2_reads / partitions);
  reads_ = {std::vector<Port>(std::size_t{readers.count} * partitions), readers.count};
  writes_ = {std::vector<Port>(std::size_t{slices.count} * partitions), slices.count};
  atomics_ = writes_;
  read_time_ = Ticks::of(arch.sector_bytes * l2.slices / l2.read_bytes_per_cycle * readers.slowdown);
  merged_time_ =
      Ticks::of(arch.sector_bytes * l2.slices / l2.read_bytes_per_cycle * readers.slowdown * l2.merged_share);
  write_time_ = Ticks::of(arch.sector_bytes * l2.slices / l2.write_bytes_per_cycle * slices.slowdown);
  local_write_time_ = Ticks::of(arch.sector_bytes * l2.slices / l2.local_write_bytes_per_cycle * slices.slowdown);
  atomic_time_ = Ticks::of(l2.atomic_interval * slices.slowdown);
  request_time_ = Ticks::of(l2.request_interval * readers.slowdown);

  const int burst = std::max(1, arch.dram.fetch_bytes / arch.sector_bytes);
  for (unsigned sectors = 0; sectors < bursts_.size(); ++sectors) {
    for (int first = 0; first < kMostSectors; first += burst) {
      const unsigned whole = ((1U << burst) - 1) << first;
      if ((sectors & whole) != 0) bursts_[sectors] |= whole;
    }
  }
  if (arch.l3.bytes > 0) {
    l3_.emplace(lines_in(arch.l3.bytes, arch, share), arch.l3.ways);
    l3_time_ = Ticks::of(arch.sector_bytes / (arch.l3.bytes_per_cycle * share));
    l3_turn_time_ = Ticks::of(arch.l3.turnaround / share);
  }
}

// Runs of lines stay together, and are moved anywhere.
LineAccess ChipMemory::placed(LineAccess access) const {
  if (!access.is_local || !arch_.l2.scatters_local) return access;
  const int shift = std::max(home_shift_, slice_shift_);
  access.line = random_hash(access.line >> shift, UINT32_MAX) << shift | (access.line & ((1U << shift) - 1));
  return access;
}

std::uint32_t ChipMemory::home_of(LineId line, std::uint32_t partition) const {
  if (arch_.l2.far_latency == Cycles(0)) return partition;
  const auto partitions = static_cast<std::uint32_t>(l2_.size());
  return home_shift_ == 0 ? random_hash(line, partitions) : balanced_hash(line >> home_shift_, partitions);
}

Port& ChipMemory::slice_of(Slices& slices, LineId line, std::uint32_t partition) const {
  Port* const ports = &slices.ports[partition * slices.per_partition];
  // The complement makes the slice independent of the home partition and of the DRAM channel.
  if (slice_shift_ == 0) return ports[random_hash(~line, slices.per_partition)];
  // Runs are too few for chance to spread them evenly, so those of one home are dealt out.
  const LineId in_home = (line >> home_shift_) / static_cast<std::uint32_t>(l2_.size()) << home_shift_ |
                         (line & ((1U << home_shift_) - 1));
  return ports[balanced_hash(in_home >> slice_shift_, slices.per_partition)];
}

void ChipMemory::warm(LineId line) {
  const auto whole = whole_line(arch_);
  const std::uint32_t near = any_partition(line);
  for (const std::uint32_t partition : {near, home_of(line, near)}) l2_[partition].touch(line).valid = whole;
  if (l3_) l3_->touch(line).valid = whole;
}

void ChipMemory::fill_with_writes(double share) {
  MemoryCounters uncounted;
  MemoryCounters* const own = std::exchange(counters_, &uncounted);
  const Dram idle = dram_;
  // The lines with the highest ids are unlikely to be the kernel's.
  for (auto left = static_cast<LineId>(lines_in(arch_.l2.bytes + arch_.l3.bytes, arch_, share)); left > 0; --left) {
    const LineAccess access{.line = ~left, .sectors = whole_line(arch_)};
    const std::uint32_t near = any_partition(access.line), home = home_of(access.line, near);
    if (home != near && arch_.l2.copies_writes) leave_copy(kStart, access, near);
    write(kStart, access, home);
  }
  dram_ = idle;
  l3_port_ = {};
  counters_ = own;
}

void ChipMemory::prefetch(const Request& request, std::uint32_t sm) {
  const LineId line = placed(request.access).line;
  merger_.prefetch(line, partition_of(sm));
  for (const std::uint32_t partition : {partition_of(sm), home_of(line, partition_of(sm))}) {
    const std::span<CacheLine> set = l2_[partition].set_of(line);
    __builtin_prefetch(&set.front());
    __builtin_prefetch(&set.back());
  }
}

Instant ChipMemory::serve(const Request& request, std::uint32_t sm) {
  const LineAccess access = placed(request.access);
  const Instant at = request.time;
  const int sectors = count_of(access.sectors);
  const std::uint32_t near = partition_of(sm);
  const Instant hit = at + arch_.l2.latency;
  if (request.direction == Direction::Read) {
    counters_->l2_read_sectors += sectors;
    const Ticks work = access.is_merged || merger_.merges(at, access, near)
                           ? merged_time_ * sectors
                           : std::max(request_time_, read_time_ * sectors);
    const Cycles queued = slice_of(reads_, access.line, near).reserve(at, work) - at;
    return hit + std::max(queued, read(at, access, near));
  }

  const std::uint32_t home = home_of(access.line, near);
  if (access.is_merged) return hit + write(at, access, home);
  counters_->l2_write_sectors += sectors;
  const Ticks work = std::max(write_time_ * sectors_sent(access, arch_.l2.write_mask_sectors),
                              local_write_time_ * (access.is_local ? sectors : 0));
  const Cycles far = home == near ? Cycles(0) : arch_.l2.far_latency;
  if (request.direction == Direction::Atomic) return hit + update(at, access, home, work) + far;
  if (home != near && arch_.l2.copies_writes) leave_copy(at, access, near);
  const Cycles queued = slice_of(writes_, access.line, home).reserve(at, work) - at;
  return hit + std::max(queued, write(at, access, home)) + far;
}

Cycles ChipMemory::update(Instant at, const LineAccess& access, std::uint32_t home, Ticks sending) {
  const int sectors = count_of(access.sectors);
  counters_->l2_read_sectors += sectors;
  // What an atomic takes of the rate for writes is spent on the way to the slice, so even one busy line spreads that.
  next_write_port_ = (next_write_port_ + 1) % writes_.ports.size();
  const Cycles on_the_way = writes_.ports[next_write_port_].reserve(at, sending) - at;
  const Cycles fetched = read(at, access, home);
  const Ticks work = atomic_time_ * (std::uint64_t{access.repeats} * sectors);
  const Cycles queued = slice_of(atomics_, access.line, home).reserve(at, work) - at;
  return std::max({on_the_way, fetched, queued, write(at, access, home)});
}

void ChipMemory::serve_untimed(const Request& request, std::uint32_t sm, MemoryCounters& counters) {
  MemoryCounters* const own = std::exchange(counters_, &counters);
  if (request.direction == Direction::Read) {
    // Followers keep in step with their leader. Blocks of a full run drift apart, and miss one merge in so many.
    constexpr std::uint32_t kMergesPerMiss = 3;
    if (random_hash(request.access.line, kMergesPerMiss) != 0)
      merger_.merges(request.time, request.access, partition_of(sm));
    read(request.time, placed(request.access), partition_of(sm));
  } else {
    serve(request, sm);
  }
  counters_ = own;
}

// In a quick sample, a line that another block fetches takes none of this run's cache or DRAM. If that block runs at
// the same time, the fill is on average half done.
Cycles ChipMemory::read_fetched_by_another(Instant at, const LineAccess& access, std::uint32_t partition) {
  counters_->l2_read_hits += count_of(access.sectors);
  if (access.fetcher == Fetcher::EarlierBlock) return Cycles(0);
  const Cycles far = home_of(access.line, partition) == partition ? Cycles(0) : arch_.l2.far_latency;
  return (far + dram_.backlog(at, access.line) + arch_.dram.latency - arch_.l2.latency) / 2;
}

Cycles ChipMemory::read(Instant at, const LineAccess& access, std::uint32_t partition) {
  if (access.fetcher != Fetcher::ThisBlock) return read_fetched_by_another(at, access, partition);
  CacheLine victim;
  CacheLine& line = l2_[partition].touch(access.line, victim);
  if (victim.dirty != 0) write_back(at, victim);
  Cycles wait = line.valid != 0 ? wait_for_fill(line, at) : Cycles(0);
  LineAccess missing = access;
  missing.sectors &= ~line.valid;
  counters_->l2_read_hits += count_of(access.sectors & line.valid);
  if (missing.sectors == 0) return wait;

  const std::uint32_t home = home_of(access.line, partition);
  if (home != partition) {
    wait = std::max(wait, read(at, missing, home) + arch_.l2.far_latency);
  } else {
    missing.sectors = bursts_[missing.sectors] & ~line.valid;
    wait = std::max(wait, fetch(at, missing));
  }
  line.valid |= missing.sectors;
  line.stamp = cycle_number(at + wait);
  return wait;
}

Cycles ChipMemory::queue_at_l3(Instant at, Sectors sectors, Direction direction) {
  if (std::exchange(l3_direction_, direction) != direction) l3_port_.reserve(at, l3_turn_time_);
  return l3_port_.reserve(at, l3_time_ * count_of(sectors)) - at;
}

// From L3, or else from DRAM.
Cycles ChipMemory::fetch(Instant at, const LineAccess& access) {
  Sectors missing = access.sectors;
  Cycles wait;
  if (l3_) {
    CacheLine victim;
    CacheLine& line = l3_->touch(access.line, victim);
    if (victim.dirty != 0) write_to_dram(at, victim);
    wait = queue_at_l3(at, missing, Direction::Read) + arch_.l3.latency - arch_.l2.latency;
    missing &= ~line.valid;
    line.valid |= missing;
    if (missing == 0) return wait + dram_.translate(access.line);
  }
  counters_->dram_read_bytes += count_of(missing) * arch_.sector_bytes;
  return std::max(wait, dram_.read(at, access.line, count_of(missing)) + arch_.dram.latency - arch_.l2.latency);
}

void ChipMemory::leave_copy(Instant at, const LineAccess& access, std::uint32_t partition) {
  if (access.fetcher != Fetcher::ThisBlock) return;
  CacheLine victim;
  CacheLine& line = l2_[partition].touch(access.line, victim);
  if (victim.dirty != 0) write_back(at, victim);
  if (line.valid == 0) line.stamp = cycle_number(at);
  line.valid |= access.sectors;
}

// A write fetches nothing: it makes its sectors valid. Bytes are not tracked, so a second sparse write is taken to
// complete a sector, as those of a struct's fields do.
Cycles ChipMemory::write(Instant at, const LineAccess& access, std::uint32_t partition) {
  if (access.fetcher != Fetcher::ThisBlock) return Cycles(0);
  CacheLine victim;
  CacheLine& line = l2_[partition].touch(access.line, victim);
  Cycles wait = victim.dirty != 0 ? write_back(at, victim) : Cycles(0);
  const bool was_clean = !is_dirty(line), was_whole = !is_partly_written(line);
  if (line.valid == 0) line.stamp = cycle_number(at);
  line.valid |= access.sectors & (access.is_sparse && arch_.l2.fills_partial_writes ? line.dirty : access.sectors);
  line.dirty |= access.sectors;
  const L2Config& l2 = arch_.l2;
  const std::span<CacheLine> set = l2_[partition].set_of(access.line);
  if (was_whole && is_partly_written(line))
    wait = std::max(wait, limit_lines(at, set, l2.partial_ways, is_partly_written));
  if (was_clean && l2.dirty_ways < l2.ways) wait = std::max(wait, limit_lines(at, set, l2.dirty_ways, is_dirty));
  return wait;
}

// Writes back the least recently used line of a kind, if the set has too many.
Cycles ChipMemory::limit_lines(Instant at, std::span<CacheLine> set, int most, bool (&is_of_kind)(const CacheLine&)) {
  int count = 0;
  CacheLine* oldest = nullptr;
  for (CacheLine& line : set) {
    count += is_of_kind(line) ? 1 : 0;
    oldest = is_of_kind(line) ? &line : oldest;
  }
  return count > most ? write_back(at, *oldest) : Cycles(0);
}

Cycles ChipMemory::write_back(Instant at, CacheLine& line) {
  const CacheLine written = line;
  if (const auto partial = static_cast<Sectors>(line.dirty & ~line.valid); partial != 0)
    fetch(at, {.line = line.id, .sectors = partial});
  line.valid |= line.dirty;
  line.dirty = 0;
  if (!l3_) return write_to_dram(at, written);
  CacheLine victim;
  CacheLine& kept = l3_->touch(written.id, victim);
  kept.valid |= written.dirty;
  kept.dirty |= written.dirty;
  const Cycles queued = queue_at_l3(at, written.dirty, Direction::Write);
  return std::max(queued, victim.dirty != 0 ? write_to_dram(at, victim) : Cycles(0));
}

Cycles ChipMemory::write_to_dram(Instant at, const CacheLine& line) {
  counters_->dram_write_bytes += count_of(line.dirty) * arch_.sector_bytes;
  return dram_.write(at, line.id, count_of(line.dirty));
}

}  // namespace gpusim::sim
