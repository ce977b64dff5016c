// Takes the SMs' requests to L2 in order of time, and the answers back. It adds no delay of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/timing/memory/chip_memory.hpp"
#include "sim/timing/memory/followers.hpp"
#include "sim/timing/memory/sm_memory.hpp"

namespace gpusim::sim {

class Interconnect {
 public:
  explicit Interconnect(ChipMemory& chip, Followers* followers = nullptr) : chip_(chip), followers_(followers) {}

  // SMs are numbered in the order in which they are connected.
  void connect(SmMemory& sm) { sms_.push_back(&sm); }

  // Answers the requests that left before `before`. No SM may send one that early afterwards.
  void serve(Instant before);
  Instant last_answer() const { return last_answer_; }

 private:
  struct Message {
    const Request* request;
    std::uint32_t sm;
  };

  void gather(Instant before);

  ChipMemory& chip_;
  Followers* followers_;
  std::vector<SmMemory*> sms_;
  std::size_t first_sm_ = 0;  // wins ties; it rotates with each window
  Instant last_answer_ = kStart;

  // Kept between windows for their capacity.
  std::vector<Message> by_sm_;
  std::vector<Message> by_time_;
  std::vector<std::uint32_t> bucket_starts_;
};

}  // namespace gpusim::sim
