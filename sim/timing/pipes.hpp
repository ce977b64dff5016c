// An SM's execution pipes: when each can take its next instruction.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "isa/target/costs.hpp"
#include "sim/config/arch.hpp"
#include "sim/timing/time.hpp"

namespace gpusim::sim {

class Pipes {
 public:
  // `queue_depth` is the work that may wait in front of a pipe that the SIMDs share.
  explicit Pipes(Cycles queue_depth) : queue_depth_(queue_depth) {}

  // A pipe that the SIMDs share has the index of SIMD 0's.
  static int index(int simd, isa::Pipe pipe) {
    return (isa::is_per_sm(pipe) ? 0 : simd * kKinds) + static_cast<int>(pipe);
  }

  // By index.
  const Instant* ready_times() const { return ready_.data(); }
  Instant& ready_time(int simd, isa::Pipe pipe) { return ready_[index(simd, pipe)]; }

  // When a pipe has started all the work that it was given by `now`.
  Instant started_all(isa::Pipe pipe, Instant now) const {
    return std::max(now, shared_[static_cast<std::size_t>(pipe)].free_at());
  }

  // Both return when the work starts.
  Instant occupy(int simd, isa::Pipe pipe, Instant now, Ticks work) {
    if (isa::is_per_sm(pipe)) return occupy_shared(pipe, now, work);
    ready_time(simd, pipe) = now + work.cycles();
    return now;
  }
  // Its queue lets a shared pipe take an instruction before it can start it.
  Instant occupy_shared(isa::Pipe pipe, Instant now, Ticks work) {
    Port& port = shared_[static_cast<std::size_t>(pipe)];
    const Instant start = port.reserve(now, work);
    ready_time(0, pipe) = port.free_at() - std::min(since_start(port.free_at()), queue_depth_);
    return start;
  }

 private:
  static constexpr int kKinds = static_cast<int>(isa::kPipeNames.size());

  std::array<Instant, std::size_t{kMostSimds} * kKinds> ready_{};
  std::array<Port, kKinds> shared_;
  Cycles queue_depth_;
};

}  // namespace gpusim::sim
