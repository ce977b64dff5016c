#include "sim/timing/memory/interconnect.hpp"

#include <algorithm>
#include <numeric>

namespace gpusim::sim {

void Interconnect::serve(Instant before) {
  // In requests: enough for the host to load L2's tags before they are needed.
  constexpr std::size_t kPrefetchDistance = 24;
  gather(before);
  for (std::size_t i = 0; i < by_time_.size(); ++i) {
    const Message& ahead = by_time_[std::min(i + kPrefetchDistance, by_time_.size() - 1)];
    chip_.prefetch(*ahead.request, links_[ahead.link].sm);
    const Request* request = by_time_[i].request;
    const auto [link, sm] = links_[by_time_[i].link];
    const Instant answer = followers_ != nullptr ? followers_->serve(*request, sm) : chip_.serve(*request, sm);
    link->answer_next(answer);
    last_answer_ = std::max(last_answer_, answer);
  }
}

// A counting sort, since the times span at most one L2 hit. It is stable, so each link's requests keep their order.
void Interconnect::gather(Instant before) {
  by_link_.clear();
  std::size_t senders = 0;
  Instant first = kNever;
  std::size_t index = first_link_ = (first_link_ + 1) % links_.size();
  for (std::size_t step = 0; step < links_.size(); ++step, index = index + 1 == links_.size() ? 0 : index + 1) {
    const L2Link& link = *links_[index].link;
    RequestNumber number = link.answered();
    for (; number < link.sent() && link.request(number).time < before; ++number) {
      by_link_.push_back({&link.request(number), static_cast<std::uint32_t>(index)});
    }
    if (number == link.answered()) continue;
    ++senders;
    first = std::min(first, link.request(link.answered()).time);
  }
  if (senders <= 1) return by_time_.swap(by_link_);

  const auto bucket = [&](const Message& message) { return (message.request->time - first).count(); };
  by_time_.resize(by_link_.size());
  bucket_starts_.assign((before - first).count() + 1, 0);
  for (const Message& message : by_link_) ++bucket_starts_[bucket(message) + 1];
  std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
  for (const Message& message : by_link_) by_time_[bucket_starts_[bucket(message)]++] = message;
}

}  // namespace gpusim::sim
