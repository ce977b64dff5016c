#include "sim/timing/memory/sm_memory.hpp"

#include <algorithm>

#include "sim/exec/host_simd.hpp"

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
      read_through_(version_for<read_through<false>>(best_host_simd())),
      write_through_(version_for<write_through<false>>(best_host_simd())),
      l1_(l1_bytes / arch.line_bytes, arch.l1.ways),
      constants_(arch.constant_cache.bytes / arch.constant_cache.line_bytes, arch.constant_cache.ways),
      stores_(arch.l1.store_merge_cycles),
      write_allocate_(arch.l1.write_allocate),
      constant_miss_latency_(arch.constant_cache.miss_latency) {}

void SmMemory::log_lookups_in(std::vector<L1Lookup>& log) {
  log_ = &log;
  read_through_ = read_through<true>;
  write_through_ = write_through<true>;
}

LineState& SmMemory::touch_and_log(const LineAccess& access, bool is_write) {
  CacheLine victim;
  LineState& line = l1_.touch(access.line, victim);
  const bool is_hit = !is_write && (access.sectors & line.valid()) == access.sectors;
  log_->push_back({access.line, is_write, is_hit, line.valid() == 0,
                   victim.state.valid() != 0 ? std::optional(victim.id) : std::nullopt});
  return line;
}

// A line's stamp is one more than the number of the request that last filled it.
template <bool Logged>
Completion SmMemory::read_through(SmMemory& sm, Tags& cache, Instant at, std::span<const LineAccess> lines,
                                  SpaceCounters& counters) {
  Completion completion{.first = sm.sent()};
  std::uint64_t lookups = 0, hits = 0;
  for (const LineAccess& access : lines) cache.prefetch(access.line);
  for (const LineAccess& access : lines) {
    LineState& line = Logged && &cache == &sm.l1_ ? sm.touch_and_log(access, false) : cache.touch(access.line);
    const unsigned valid = line.valid(), present = access.sectors & valid;
    lookups += count_of(access.sectors);
    if (present != 0) {
      hits += count_of(present);
      const RequestNumber age = (sm.sent() - line.stamp()) & LineState::kStampMask, fill = sm.sent() - age - 1;
      if (age < sm.sent() && sm.remembers(fill)) {
        if (fill < sm.answered()) {
          completion.earliest = std::max(completion.earliest, sm.answer_to(fill));
        } else {
          completion.merged_end = std::max(completion.merged_end, fill + 1);
        }
      }
      if (present == access.sectors) continue;
    }
    sm.send(at, access, access.sectors & ~present, RequestLimit::Reads, Direction::Read);
    line = {sm.sent(), valid | access.sectors};
  }
  counters.lookups += lookups;
  counters.hits += hits;
  completion.end = sm.sent();
  return completion;
}

template <bool Logged>
Completion SmMemory::write_through(SmMemory& sm, Instant at, std::span<const LineAccess> lines) {
  const RequestNumber first = sm.sent();
  sm.stores_.begin(at);
  for (const LineAccess& access : lines) sm.l1_.prefetch(access.line);
  for (const LineAccess& access : lines) {
    if (sm.write_allocate_) {
      (Logged ? sm.touch_and_log(access, true) : sm.l1_.touch(access.line)).add(access.sectors);
    } else {
      sm.l1_.invalidate(access.line, access.sectors);
      if (Logged) sm.log_->push_back({.line = access.line, .is_write = true});
    }
    const LineAccess left = sm.stores_.merge(access);
    sm.send(at, left, left.sectors, limit_of_write(left), Direction::Write);
  }
  return {.first = first, .end = sm.sent()};
}

Cycles SmMemory::read_constant(std::span<const LineAccess> lines, SpaceCounters& counters) {
  Cycles delay;
  for (const LineAccess& access : lines) {
    LineState& line = constants_.touch(access.line);
    ++counters.lookups;
    counters.hits += line.valid() != 0 ? 1 : 0;
    if (line.valid() == 0) delay += constant_miss_latency_;
    line.add(1);
  }
  return delay;
}

}  // namespace gpusim::sim
