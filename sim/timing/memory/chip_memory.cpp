#include "sim/timing/memory/chip_memory.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/exec/chosen.hpp"
#include "sim/exec/host_simd.hpp"
#include "sim/timing/memory/line_hash.hpp"

namespace gpusim::sim {
namespace {

// A line's stamp holds the low bits of the time at which its fill arrives. A stamp that seems further ahead
// than this has wrapped round, and lies in the past.
constexpr Cycles kLongestFill{1 << 14};

Cycles wait_for_fill(LineState& line, Instant at) {
  const Cycles wait((line.stamp() - cycle_number(at)) & LineState::kStampMask);
  const Cycles left(chosen(wait < kLongestFill && line.valid() != 0, wait.count(), 0));
  line.set_stamp(cycle_number(at + left));
  return left;
}

// A share of the GPU gets fewer private partitions, but all of those that fetch through a home partition.
std::uint32_t partitions_in(const L2Config& l2, double share) {
  return l2.far_latency > Cycles(0) ? l2.partitions : UnitShare(l2.partitions, share).count;
}

Sectors whole_line(const Arch& arch) { return static_cast<Sectors>((1U << arch.line_bytes / arch.sector_bytes) - 1); }

std::int64_t lines_in(std::int64_t bytes, const Arch& arch, double share) {
  return std::llround(static_cast<double>(bytes) * share / arch.line_bytes);
}

}  // namespace

ChipMemory::ChipMemory(const Arch& arch, MemoryShare shares, MemoryCounters& counters)
    : arch_(arch),
      serve_all_(version_for<serve_all>(best_host_simd())),
      timed_counters_(counters),
      counters_(&counters),
      partitions_(partitions_in(arch.l2, shares.rest)),
      home_shift_(arch.line_shift_for(arch.l2.home_bytes)),
      slice_shift_(arch.line_shift_for(arch.l2.interleave_bytes)),
      dram_(arch, shares.rest),
      merger_(arch.l2.merge_cycles) {
  const double share = shares.rest;
  const L2Config& l2 = arch.l2;
  const std::uint32_t partitions = partitions_.value();
  l2_.assign(partitions, Tags(lines_in(l2.bytes, arch, share / partitions), l2.ways));

  const UnitShare slices(l2.slices, share / partitions);
  const UnitShare readers(l2.slices, shares.l2_reads / partitions);
  reads_ = {std::vector<Port>(std::size_t{readers.count} * partitions), Divisor(readers.count)};
  writes_ = {std::vector<Port>(std::size_t{slices.count} * partitions), Divisor(slices.count)};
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
LineId ChipMemory::placed(const LineAccess& access) const {
  if (!access.is_local || !arch_.l2.scatters_local) return access.line;
  const int shift = std::max(home_shift_, slice_shift_);
  return random_hash(access.line >> shift, UINT32_MAX) << shift | (access.line & ((1U << shift) - 1));
}

ChipMemory::Route ChipMemory::route_from(std::uint32_t near, LineId line) const {
  if (arch_.l2.far_latency == Cycles(0)) return {near, near};
  return {near,
          home_shift_ == 0 ? random_hash(line, partitions_.value()) : balanced_hash(line >> home_shift_, partitions_)};
}

Port& ChipMemory::slice_of(Slices& slices, LineId line, std::uint32_t partition) const {
  Port* const ports = &slices.ports[partition * slices.per_partition.value()];
  // The complement makes the slice independent of the home partition and of the DRAM channel.
  if (slice_shift_ == 0) return ports[random_hash(~line, slices.per_partition.value())];
  // Runs are too few for chance to spread them evenly, so those of one home are dealt out.
  const LineId in_home = partitions_.quotient(line >> home_shift_) << home_shift_ | (line & ((1U << home_shift_) - 1));
  return ports[balanced_hash(in_home >> slice_shift_, slices.per_partition)];
}

void ChipMemory::warm(LineId line) {
  const auto whole = whole_line(arch_);
  const Route route = any_route(line);
  for (const std::uint32_t partition : {route.near, route.home}) l2_[partition].touch(line).add(whole);
  if (l3_) l3_->touch(line).add(whole);
}

void ChipMemory::fill_with_writes(double share) {
  counters_ = &untimed_counters_;
  const Dram idle = dram_;
  // The lines with the highest ids are unlikely to be the kernel's.
  for (auto left = static_cast<LineId>(lines_in(arch_.l2.bytes + arch_.l3.bytes, arch_, share)); left > 0; --left) {
    const LineAccess access{.line = ~left, .sectors = whole_line(arch_)};
    const Route route = any_route(access.line);
    if (route.home != route.near && arch_.l2.copies_writes) leave_copy(kStart, access, route.near);
    write(kStart, access, route.home);
  }
  dram_ = idle;
  l3_port_ = {};
  untimed_counters_ = {};
}

// Each request is prepared some steps before it is served, so that the host has loaded its tags by then.
void ChipMemory::serve_all(ChipMemory& chip, std::span<Message> messages) {
  constexpr std::size_t kAhead = 16;
  std::array<Route, kAhead> routes;
  for (std::size_t next = 0; next < messages.size() + kAhead; ++next) {
    Route& route = routes[next % kAhead];
    if (next >= kAhead) messages[next - kAhead].request.time = chip.serve_one(messages[next - kAhead], route);
    if (next < messages.size()) route = chip.prepare(messages[next]);
  }
}

ChipMemory::Route ChipMemory::prepare(Message& message) {
  const LineId line = message.request.access.line = placed(message.request.access);
  const Route route = route_from(partitions_.remainder(message.sm), line);
  merger_.prefetch(line, route.near);
  l2_[route.near].prefetch(line);
  l2_[route.home].prefetch(line);
  return route;
}

Instant ChipMemory::serve_one(const Message& message, Route route) {
  const LineAccess& access = message.request.access;
  const Instant at = message.request.time;
  const int sectors = count_of(access.sectors);
  const Instant hit = at + arch_.l2.latency;
  const bool is_timed = message.sender != Message::kUntimed;
  counters_ = is_timed ? &timed_counters_ : &untimed_counters_;
  if (message.request.direction == Direction::Read) {
    // Followers keep in step with their leader. Blocks of a full run drift apart, and miss one merge in so many.
    constexpr std::uint32_t kMergesPerMiss = 3;
    const bool is_merged = access.is_merged || ((is_timed || random_hash(access.line, kMergesPerMiss) != 0) &&
                                                merger_.merges(at, access, route.near));
    const Cycles fetched = read(at, access, route);
    if (!is_timed) return hit;
    counters_->l2_read_sectors += sectors;
    const Ticks work = is_merged ? merged_time_ * sectors : std::max(request_time_, read_time_ * sectors);
    return hit + std::max(slice_of(reads_, access.line, route.near).reserve(at, work) - at, fetched);
  }

  Cycles queued, far;
  if (!access.is_merged) {
    counters_->l2_write_sectors += sectors;
    const Ticks work = std::max(write_time_ * sectors_sent(access, arch_.l2.write_mask_sectors),
                                local_write_time_ * (access.is_local ? sectors : 0));
    far = route.home == route.near ? Cycles(0) : arch_.l2.far_latency;
    if (message.request.direction == Direction::Atomic) {
      queued = update(at, access, route.home, work);
    } else {
      if (route.home != route.near && arch_.l2.copies_writes) leave_copy(at, access, route.near);
      queued = slice_of(writes_, access.line, route.home).reserve(at, work) - at;
    }
  }
  return hit + std::max(queued, write(at, access, route.home)) + far;
}

// All of an atomic but its write.
Cycles ChipMemory::update(Instant at, const LineAccess& access, std::uint32_t home, Ticks sending) {
  const int sectors = count_of(access.sectors);
  counters_->l2_read_sectors += sectors;
  // What an atomic takes of the rate for writes is spent on the way to the slice, so even one busy line spreads that.
  next_write_port_ = next_write_port_ + 1 == writes_.ports.size() ? 0 : next_write_port_ + 1;
  const Cycles on_the_way = writes_.ports[next_write_port_].reserve(at, sending) - at;
  const Cycles fetched = access.fetcher == Fetcher::ThisBlock ? read_at_home(at, access.line, access.sectors, home)
                                                              : read_fetched_by_another(at, access, {home, home});
  const Ticks work = atomic_time_ * (std::uint64_t{access.repeats} * sectors);
  return std::max({on_the_way, fetched, slice_of(atomics_, access.line, home).reserve(at, work) - at});
}

// In a quick sample, a line that another block fetches takes none of this run's cache or DRAM. If that block runs at
// the same time, the fill is on average half done.
[[gnu::noinline]] Cycles ChipMemory::read_fetched_by_another(Instant at, const LineAccess& access, Route route) {
  counters_->l2_read_hits += count_of(access.sectors);
  if (access.fetcher == Fetcher::EarlierBlock) return Cycles(0);
  const Cycles far = route.home == route.near ? Cycles(0) : arch_.l2.far_latency;
  return (far + dram_.backlog(at, access.line) + arch_.dram.latency - arch_.l2.latency) / 2;
}

[[gnu::noinline]] Cycles ChipMemory::evict(Instant at, CacheLine victim) {
  return write_back(at, victim.id, victim.state);
}

// `eviction` gets what writing the victim back waited.
LineState& ChipMemory::touch(Instant at, LineId line, std::uint32_t partition, Cycles& eviction) {
  CacheLine victim;
  LineState& state = l2_[partition].touch(line, victim);
  eviction = victim.state.dirty() != 0 ? evict(at, victim) : Cycles(0);
  return state;
}

// `fill(sectors, valid)` brings the sectors that the line lacks, and may add to them.
template <class Fill>
Cycles ChipMemory::read_in(std::uint32_t partition, Instant at, LineId id, Sectors sectors, const Fill& fill) {
  Cycles eviction;
  LineState& line = touch(at, id, partition, eviction);
  Cycles wait = wait_for_fill(line, at);
  const unsigned valid = line.valid();
  counters_->l2_read_hits += count_of(sectors & valid);
  sectors &= ~valid;
  if (sectors == 0) return wait;
  wait = std::max(wait, fill(sectors, valid));
  line = {cycle_number(at + wait), valid | sectors, line.dirty()};
  return wait;
}

Cycles ChipMemory::read_at_home(Instant at, LineId id, Sectors sectors, std::uint32_t home) {
  return read_in(home, at, id, sectors, [&](Sectors& missing, unsigned valid) {
    missing = bursts_[missing] & ~valid;
    return fetch(at, id, missing);
  });
}

Cycles ChipMemory::read(Instant at, const LineAccess& access, Route route) {
  if (access.fetcher != Fetcher::ThisBlock) return read_fetched_by_another(at, access, route);
  return read_in(route.near, at, access.line, access.sectors, [&](Sectors& missing, unsigned valid) {
    if (route.home != route.near) return read_at_home(at, access.line, missing, route.home) + arch_.l2.far_latency;
    missing = bursts_[missing] & ~valid;
    return fetch(at, access.line, missing);
  });
}

Cycles ChipMemory::queue_at_l3(Instant at, Sectors sectors, Direction direction) {
  if (std::exchange(l3_direction_, direction) != direction) l3_port_.reserve(at, l3_turn_time_);
  return l3_port_.reserve(at, l3_time_ * count_of(sectors)) - at;
}

// From L3, or else from DRAM.
Cycles ChipMemory::fetch(Instant at, LineId id, Sectors sectors) {
  Cycles wait;
  if (l3_) {
    CacheLine victim;
    LineState& line = l3_->touch(id, victim);
    if (victim.state.dirty() != 0) write_to_dram(at, victim);
    wait = queue_at_l3(at, sectors, Direction::Read) + arch_.l3.latency - arch_.l2.latency;
    sectors &= ~line.valid();
    line.add(sectors);
    if (sectors == 0) return wait + dram_.translate(id);
  }
  counters_->dram_read_bytes += count_of(sectors) * arch_.sector_bytes;
  return std::max(wait, dram_.read(at, id, count_of(sectors)) + arch_.dram.latency - arch_.l2.latency);
}

void ChipMemory::leave_copy(Instant at, const LineAccess& access, std::uint32_t partition) {
  if (access.fetcher != Fetcher::ThisBlock) return;
  Cycles eviction;
  LineState& line = touch(at, access.line, partition, eviction);
  if (line.valid() == 0) line.set_stamp(cycle_number(at));
  line.add(access.sectors);
}

// A write fetches nothing: it makes its sectors valid. Bytes are not tracked, so a second sparse write is taken to
// complete a sector, as those of a struct's fields do.
Cycles ChipMemory::write(Instant at, const LineAccess& access, std::uint32_t partition) {
  if (access.fetcher != Fetcher::ThisBlock) return Cycles(0);
  Cycles wait;
  LineState& line = touch(at, access.line, partition, wait);
  const bool was_clean = line.dirty() == 0, was_whole = line.partly_written() == 0;
  if (line.valid() == 0) line.set_stamp(cycle_number(at));
  line.add(access.sectors & (access.is_sparse && arch_.l2.fills_partial_writes ? line.dirty() : access.sectors),
           access.sectors);
  const L2Config& l2 = arch_.l2;
  const auto clean = [&](LineId id, LineState& oldest) { wait = std::max(wait, write_back(at, id, oldest)); };
  if (was_whole && line.partly_written() != 0)
    l2_[partition].for_excess_line(
        access.line, l2.partial_ways, [](LineState one) { return one.partly_written() != 0; }, clean);
  if (was_clean && l2.dirty_ways < l2.ways)
    l2_[partition].for_excess_line(
        access.line, l2.dirty_ways, [](LineState one) { return one.dirty() != 0; }, clean);
  return wait;
}

[[gnu::noinline]] Cycles ChipMemory::write_back(Instant at, LineId id, LineState& line) {
  const CacheLine written{id, line};
  if (line.partly_written() != 0) fetch(at, id, line.partly_written());
  line = {line.stamp(), line.valid() | line.dirty()};
  if (!l3_) return write_to_dram(at, written);
  CacheLine victim;
  l3_->touch(id, victim).add(written.state.dirty(), written.state.dirty());
  const Cycles queued = queue_at_l3(at, written.state.dirty(), Direction::Write);
  return std::max(queued, victim.state.dirty() != 0 ? write_to_dram(at, victim) : Cycles(0));
}

Cycles ChipMemory::write_to_dram(Instant at, const CacheLine& line) {
  counters_->dram_write_bytes += count_of(line.state.dirty()) * arch_.sector_bytes;
  return dram_.write(at, line.id, count_of(line.state.dirty()));
}

}  // namespace gpusim::sim
