// Takes the SMs' requests to L2 in order of time, and the answers back. It adds no delay of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/timing/memory/chip_memory.hpp"
#include "sim/timing/memory/followers.hpp"
#include "sim/timing/memory/l2_link.hpp"

namespace gpusim::sim {

class Interconnect {
 public:
  explicit Interconnect(ChipMemory& chip, Followers* followers = nullptr) : chip_(chip), followers_(followers) {}

  void connect(L2Link& link, std::uint32_t sm) { links_.push_back({&link, sm}); }

  // Answers the requests that left before `before`. No SM may send one that early afterwards.
  void serve(Instant before);
  // The followers of a block that has retired catch up with it.
  void finish_followers(std::uint64_t block, Instant at, std::uint32_t sm);
  Instant last_answer() const { return last_answer_; }

 private:
  struct Connection {
    L2Link* link;
    std::uint32_t sm;
    RequestNumber due = 0;  // one past the last request that this window serves
  };

  void gather(Instant before);
  void deliver(std::vector<Message>& messages);

  ChipMemory& chip_;
  Followers* followers_;
  std::vector<Connection> links_;
  std::size_t first_link_ = 0;  // wins ties; it rotates with each window
  Instant last_answer_ = kStart;

  // Kept between windows for their capacity.
  std::vector<std::uint32_t> senders_;
  std::vector<Message> by_time_;
  std::vector<Message> with_followers_;
  std::vector<std::uint32_t> bucket_starts_;
};

}  // namespace gpusim::sim
