#include "sim/timing/memory/sm_memory.hpp"

#include <algorithm>

namespace gpusim::sim {
namespace {

// Bounds the simulator's own bookkeeping: a fill with this many answers after it is taken to have arrived.
constexpr int kLongestHistory = 256;

int most_reads_in_flight(const L1Config& l1, int lines) {
  return std::clamp(static_cast<int>(lines * l1.miss_share), 1, l1.reads_in_flight);
}

}  // namespace

SmMemory::SmMemory(const Arch& arch, int l1_bytes)
    : L2Link(arch, {most_reads_in_flight(arch.l1, l1_bytes / arch.line_bytes), arch.l1.reads_in_flight,
                    arch.l1.writes_in_flight, arch.l1.fill_bytes_per_cycle, arch.l1.store_bytes_per_cycle,
                    static_cast<std::uint32_t>(std::min(arch.l1.reads_in_flight, kLongestHistory))}),
      l1_(l1_bytes / arch.line_bytes, arch.l1.ways),
      constants_(arch.constant_cache.bytes / arch.constant_cache.line_bytes, arch.constant_cache.ways),
      stores_(arch.l1.store_merge_cycles),
      write_allocate_(arch.l1.write_allocate),
      constant_miss_latency_(arch.constant_cache.miss_latency) {}

// A line's stamp is one more than the number of the request that last filled it.
Completion SmMemory::read_through(Cache& cache, Instant at, std::span<const LineAccess> lines,
                                  SpaceCounters& counters) {
  Completion completion{.first = sent()};
  for (LineAccess access : lines) {
    CacheLine& line = cache.touch(access.line);
    const Sectors present = access.sectors & line.valid;
    counters.lookups += count_of(access.sectors);
    counters.hits += count_of(present);
    const RequestNumber age = (sent() - line.stamp) & CacheLine::kStampMask;
    if (present != 0 && age < sent() && remembers(sent() - age - 1)) {
      const RequestNumber fill = sent() - age - 1;
      if (fill < answered()) {
        completion.earliest = std::max(completion.earliest, answer_to(fill));
      } else {
        completion.merged_end = std::max(completion.merged_end, fill + 1);
      }
    }
    access.sectors &= ~present;
    if (access.sectors == 0) continue;
    send(at, access, Direction::Read);
    line.valid |= access.sectors;
    line.stamp = sent();
  }
  completion.end = sent();
  return completion;
}

Completion SmMemory::read(Instant at, std::span<const LineAccess> lines, SpaceCounters& counters) {
  return read_through(l1_, at, lines, counters);
}

Completion SmMemory::read_scalar(Instant at, std::span<const LineAccess> lines, SpaceCounters& counters) {
  return read_through(constants_, at, lines, counters);
}

// L1 writes through.
Completion SmMemory::write(Instant at, std::span<const LineAccess> lines) {
  const RequestNumber first = sent();
  stores_.begin(at);
  for (const LineAccess& access : lines) {
    if (write_allocate_) {
      l1_.touch(access.line).valid |= access.sectors;
    } else {
      l1_.invalidate(access.line, access.sectors);
    }
    send(at, stores_.merge(access), Direction::Write);
  }
  return {.first = first, .end = sent()};
}

Cycles SmMemory::read_constant(std::span<const LineAccess> lines, SpaceCounters& counters) {
  Cycles delay;
  for (const LineAccess& access : lines) {
    CacheLine& line = constants_.touch(access.line);
    ++counters.lookups;
    counters.hits += line.valid != 0 ? 1 : 0;
    if (line.valid == 0) delay += constant_miss_latency_;
    line.valid = 1;
  }
  return delay;
}

}  // namespace gpusim::sim
