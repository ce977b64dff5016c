#include "sim/timing/memory/l2_link.hpp"

#include <bit>
#include <utility>

namespace gpusim::sim {

L2Link::L2Link(const Arch& arch, const Limits& limits)
    : write_mask_sectors_(arch.l2.write_mask_sectors),
      l2_latency_(arch.l2.latency),
      limits_{{{limits.reads_in_flight, l2_latency_},
               {limits.copies_in_flight, l2_latency_},
               {limits.writes_in_flight, l2_latency_},
               {1, l2_latency_}}},
      history_(limits.history),
      request_time_(Ticks::of(arch.l1.request_interval)),
      fill_time_(Ticks::of(arch.sector_bytes / limits.fill_bytes_per_cycle)),
      store_time_(Ticks::of(arch.sector_bytes / limits.store_bytes_per_cycle)),
      ring_(std::bit_ceil(2 * history_)),
      ring_mask_(ring_.size() - 1) {}

[[gnu::noinline]] void L2Link::grow() {
  std::vector<Entry> larger(2 * ring_.size());
  for (RequestNumber number = sent_ - std::min<RequestNumber>(sent_, ring_.size()); number < sent_; ++number) {
    larger[number & (larger.size() - 1)] = entry(number);
  }
  ring_ = std::move(larger);
  ring_mask_ = ring_.size() - 1;
}

void L2Link::send(Instant at, const LineAccess& access, Sectors sectors, RequestLimit kind, Direction direction) {
  if (sent_ - answered_ + history_ > ring_mask_) grow();
  // In requests: enough for the host to load the entry before it is written.
  constexpr RequestNumber kPrefetchDistance = 16;
  __builtin_prefetch(&entry(sent_ + kPrefetchDistance), 1);
  const bool reads = direction == Direction::Read;
  at = std::max(at, last_departure_);
  if (kind != RequestLimit::None) {
    InFlightLimit& limit = limits_[static_cast<std::size_t>(kind)];
    at = std::max(at, limit.next_free());
    at = reads ? fill_link_.reserve(at, std::max(request_time_, fill_time_ * count_of(sectors)))
               : store_link_.reserve(at, store_time_ * sectors_sent(access, write_mask_sectors_));
    limit.depart(at);
  }
  last_departure_ = at;
  oldest_departure_ = std::min(oldest_departure_, at);
  Request& request = entry(sent_++).request;
  request.time = at;
  request.access = access;
  request.access.sectors = sectors;
  request.direction = direction;
  request.limit = kind;
  request.pace = pace_;
}

[[gnu::flatten]] Completion L2Link::bypass(Instant at, std::span<const LineAccess> lines, Direction direction,
                                           bool is_copy) {
  const RequestNumber first = sent_;
  const RequestLimit of_reads = is_copy ? RequestLimit::Copies : RequestLimit::Reads;
  for (const LineAccess& access : lines)
    send(at, access, access.sectors, direction == Direction::Read ? of_reads : limit_of_write(access), direction);
  return {.first = first, .end = sent_};
}

Instant L2Link::time_of(const Completion& completion) const {
  Instant time = completion.earliest;
  for (RequestNumber number = completion.first; number < completion.end; ++number) {
    time = std::max(time, entry(number).answer);
  }
  return completion.merged_end > 0 ? std::max(time, entry(completion.merged_end - 1).answer) : time;
}

}  // namespace gpusim::sim
