#include "sim/timing/memory/sm_memory.hpp"

#include <bit>
#include <utility>

namespace gpusim::sim {
namespace {

// Bounds the simulator's own bookkeeping: a fill with this many answers after it is taken to have arrived.
constexpr int kLongestHistory = 256;

int most_reads_in_flight(const L1Config& l1, int lines) {
  return std::clamp(static_cast<int>(lines * l1.miss_share), 1, l1.reads_in_flight);
}

}  // namespace

SmMemory::SmMemory(const Arch& arch, int l1_bytes)
    : l1_(l1_bytes / arch.line_bytes, arch.l1.ways),
      constants_(arch.constant_cache.bytes / arch.constant_cache.line_bytes, arch.constant_cache.ways),
      stores_(arch.l1.store_merge_cycles),
      write_allocate_(arch.l1.write_allocate),
      write_mask_sectors_(arch.l2.write_mask_sectors),
      l2_latency_(arch.l2.latency),
      constant_miss_latency_(arch.constant_cache.miss_latency),
      reads_(most_reads_in_flight(arch.l1, l1_bytes / arch.line_bytes), l2_latency_),
      writes_(arch.l1.writes_in_flight, l2_latency_),
      history_(std::min(arch.l1.reads_in_flight, kLongestHistory)),
      request_time_(Ticks::of(arch.l1.request_interval)),
      fill_time_(Ticks::of(arch.sector_bytes / arch.l1.fill_bytes_per_cycle)),
      store_time_(Ticks::of(arch.sector_bytes / arch.l1.store_bytes_per_cycle)),
      ring_(std::bit_ceil(2 * history_)) {}

void SmMemory::grow() {
  std::vector<Entry> larger(2 * ring_.size());
  for (RequestNumber number = sent_ - std::min<RequestNumber>(sent_, ring_.size()); number < sent_; ++number) {
    larger[number & (larger.size() - 1)] = entry(number);
  }
  ring_ = std::move(larger);
}

void SmMemory::send(Instant at, const LineAccess& access, Direction direction) {
  if (sent_ - answered_ + history_ >= ring_.size()) grow();
  if (access.is_merged) {
    entry(sent_++).request = {last_departure_ = std::max(at, last_departure_), access, direction};
    return;
  }
  InFlightLimit& limit = direction == Direction::Read ? reads_ : writes_;
  at = std::max({at, last_departure_, limit.next_free()});
  last_departure_ = direction == Direction::Read
                        ? fill_link_.reserve(at, std::max(request_time_, fill_time_ * count_of(access.sectors)))
                        : store_link_.reserve(at, store_time_ * sectors_sent(access, write_mask_sectors_));
  limit.depart(last_departure_);
  entry(sent_++).request = {last_departure_, access, direction};
}

// A line's stamp is one more than the number of the request that last filled it.
Completion SmMemory::read_through(Cache& cache, Instant at, std::span<const LineAccess> lines,
                                  SpaceCounters& counters) {
  Completion completion{.first = sent_};
  for (LineAccess access : lines) {
    CacheLine& line = cache.touch(access.line);
    const Sectors present = access.sectors & line.valid;
    counters.lookups += count_of(access.sectors);
    counters.hits += count_of(present);
    const RequestNumber age = (sent_ - line.stamp) & CacheLine::kStampMask;
    if (present != 0 && age < sent_ && sent_ - age + history_ > answered_) {
      const RequestNumber fill = sent_ - age - 1;
      if (fill < answered_) {
        completion.earliest = std::max(completion.earliest, entry(fill).answer);
      } else {
        completion.merged_end = std::max(completion.merged_end, fill + 1);
      }
    }
    access.sectors &= ~present;
    if (access.sectors == 0) continue;
    send(at, access, Direction::Read);
    line.valid |= access.sectors;
    line.stamp = sent_;
  }
  completion.end = sent_;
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
  const RequestNumber first = sent_;
  stores_.begin(at);
  for (const LineAccess& access : lines) {
    if (write_allocate_) {
      l1_.touch(access.line).valid |= access.sectors;
    } else {
      l1_.invalidate(access.line, access.sectors);
    }
    send(at, stores_.merge(access), Direction::Write);
  }
  return {.first = first, .end = sent_};
}

Completion SmMemory::bypass(Instant at, std::span<const LineAccess> lines, Direction direction) {
  const RequestNumber first = sent_;
  for (const LineAccess& access : lines) send(at, access, direction);
  return {.first = first, .end = sent_};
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

Instant SmMemory::time_of(const Completion& completion) const {
  Instant time = completion.earliest;
  for (RequestNumber number = completion.first; number < completion.end; ++number) {
    time = std::max(time, entry(number).answer);
  }
  return completion.merged_end > 0 ? std::max(time, entry(completion.merged_end - 1).answer) : time;
}

}  // namespace gpusim::sim
