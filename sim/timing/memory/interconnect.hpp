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
  Instant last_answer() const { return last_answer_; }

 private:
  struct Message {
    const Request* request;
    std::uint32_t link;
  };
  struct Connection {
    L2Link* link;
    std::uint32_t sm;
  };

  void gather(Instant before);

  ChipMemory& chip_;
  Followers* followers_;
  std::vector<Connection> links_;
  std::size_t first_link_ = 0;  // wins ties; it rotates with each window
  Instant last_answer_ = kStart;

  // Kept between windows for their capacity.
  std::vector<Message> by_link_;
  std::vector<Message> by_time_;
  std::vector<std::uint32_t> bucket_starts_;
};

}  // namespace gpusim::sim
