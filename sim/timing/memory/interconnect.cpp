#include "sim/timing/memory/interconnect.hpp"

#include <algorithm>
#include <numeric>

namespace gpusim::sim {

void Interconnect::serve(Instant before) {
  // Few enough messages to stay in the host's cache.
  constexpr std::size_t kBatch = 1024;
  gather(before);
  if (followers_ == nullptr) return deliver(by_time_);
  for (const Message& leader : by_time_) {
    followers_->accompany(leader, with_followers_);
    if (with_followers_.size() < kBatch && &leader != &by_time_.back()) continue;
    deliver(with_followers_);
    with_followers_.clear();
  }
}

void Interconnect::finish_followers(std::uint64_t block, Instant at, std::uint32_t sm) {
  followers_->finish(block, at, sm, with_followers_);
  deliver(with_followers_);
  with_followers_.clear();
}

void Interconnect::deliver(std::vector<Message>& messages) {
  chip_.serve(messages);
  for (const Message& message : messages) {
    if (message.sender == Message::kUntimed) continue;
    links_[message.sender].link->answer_next(message.request.time);
    last_answer_ = std::max(last_answer_, message.request.time);
  }
}

// A counting sort, since the times span at most one L2 hit. It is stable, so each link's requests keep their order.
void Interconnect::gather(Instant before) {
  senders_.clear();
  Instant first = before;
  std::size_t index = first_link_ = (first_link_ + 1) % links_.size();
  for (std::size_t step = 0; step < links_.size(); ++step, index = index + 1 == links_.size() ? 0 : index + 1) {
    const L2Link& link = *links_[index].link;
    if (link.oldest_departure() >= before) continue;
    senders_.push_back(static_cast<std::uint32_t>(index));
    first = std::min(first, link.oldest_departure());
    link.prefetch_unanswered();
  }

  // A lone link's requests are in order already, and may span any time.
  const bool sorts = senders_.size() > 1;
  const auto bucket = [&](const Request& request) { return sorts ? (request.time - first).count() : 0; };
  bucket_starts_.assign(sorts ? (before - first).count() + 1 : 2, 0);
  for (const std::uint32_t sender : senders_) {
    const L2Link& link = *links_[sender].link;
    RequestNumber due = link.answered();
    for (; due < link.sent() && link.request(due).time < before; ++due) ++bucket_starts_[bucket(link.request(due)) + 1];
    links_[sender].due = due;
  }
  std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
  by_time_.resize(bucket_starts_.back());
  for (const std::uint32_t sender : senders_) {
    const auto [link, sm, due] = links_[sender];
    for (RequestNumber number = link->answered(); number < due; ++number)
      by_time_[bucket_starts_[bucket(link->request(number))]++] = {link->request(number), sm, sender};
  }
}

}  // namespace gpusim::sim
