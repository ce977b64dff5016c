#include "sim/timing/memory/l2_link.hpp"

#include <bit>
#include <utility>

namespace gpusim::sim {

L2Link::L2Link(const Arch& arch, const Limits& limits)
    : write_mask_sectors_(arch.l2.write_mask_sectors),
      l2_latency_(arch.l2.latency),
      reads_(limits.reads_in_flight, l2_latency_),
      copies_(limits.copies_in_flight, l2_latency_),
      writes_(limits.writes_in_flight, l2_latency_),
      history_(limits.history),
      request_time_(Ticks::of(arch.l1.request_interval)),
      fill_time_(Ticks::of(arch.sector_bytes / limits.fill_bytes_per_cycle)),
      store_time_(Ticks::of(arch.sector_bytes / limits.store_bytes_per_cycle)),
      ring_(std::bit_ceil(2 * history_)) {}

void L2Link::grow() {
  std::vector<Entry> larger(2 * ring_.size());
  for (RequestNumber number = sent_ - std::min<RequestNumber>(sent_, ring_.size()); number < sent_; ++number) {
    larger[number & (larger.size() - 1)] = entry(number);
  }
  ring_ = std::move(larger);
}

void L2Link::send(Instant at, const LineAccess& access, Direction direction, bool is_copy) {
  if (sent_ - answered_ + history_ >= ring_.size()) grow();
  entry(sent_).is_copy = is_copy;
  Request& request = entry(sent_++).request;
  request.access = access;
  request.direction = direction;
  if (access.is_merged && direction != Direction::Read) {
    request.time = last_departure_ = std::max(at, last_departure_);
    return;
  }
  InFlightLimit& limit = direction != Direction::Read ? writes_ : is_copy ? copies_ : reads_;
  at = std::max({at, last_departure_, limit.next_free()});
  last_departure_ = direction == Direction::Read
                        ? fill_link_.reserve(at, std::max(request_time_, fill_time_ * count_of(access.sectors)))
                        : store_link_.reserve(at, store_time_ * sectors_sent(access, write_mask_sectors_));
  limit.depart(last_departure_);
  request.time = last_departure_;
}

Completion L2Link::bypass(Instant at, std::span<const LineAccess> lines, Direction direction, bool is_copy) {
  const RequestNumber first = sent_;
  for (const LineAccess& access : lines) send(at, access, direction, is_copy);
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
