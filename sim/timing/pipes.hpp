// An SM's execution pipes: when each can take its next instruction.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "isa/target/costs.hpp"
#include "sim/config/arch.hpp"
#include "sim/timing/time.hpp"

namespace gpusim::sim {

class Pipes {
 public:
  explicit Pipes(const L1Config& l1) : queue_depth_(l1.queue_cycles), queue_instructions_(l1.queue_instructions) {}

  using ReadyTimes = std::array<Instant, isa::kPipeNames.size()>;

  // By pipe. Each SIMD has a copy of the times of those that are shared.
  ReadyTimes& ready_times(int simd) { return ready_[simd]; }
  // Only a SIMD's own pipes may be changed through this.
  Instant& ready_time(int simd, isa::Pipe pipe) { return ready_[simd][static_cast<std::size_t>(pipe)]; }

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
    Instant ready = port.free_at() - std::min(since_start(port.free_at()), queue_depth_);
    if (queue_instructions_ != 0) {
      Starts& queue = queues_[static_cast<std::size_t>(pipe)];
      if (work != Ticks()) queue.starts[++queue.last % queue.starts.size()] = start;
      ready = std::min(ready, queue.starts[(queue.last + 1 - queue_instructions_) % queue.starts.size()]);
    }
#pragma GCC unroll 8
    for (int simd = 0; simd < kMostSimds; ++simd) ready_time(simd, pipe) = ready;
    return start;
  }

  // Until then the matrix unit reads shared memory, and leaves the shared pipe one cycle in so many.
  void crowd_banks(Instant until, std::uint32_t slowdown) {
    crowded_until_ = std::max(crowded_until_, until);
    slowdown_ = slowdown;
  }

  // What passes over the banks take if they are given to the pipe now.
  Ticks beside_matrix_unit(isa::Pipe pipe, Instant now, Ticks work) const {
    if (now >= crowded_until_) return work;
    const Cycles crowded = crowded_until_ - std::min(started_all(pipe, now), crowded_until_);
    return std::min(work * slowdown_, work + Ticks::whole(crowded - crowded / slowdown_));
  }

 private:
  static constexpr int kKinds = static_cast<int>(isa::kPipeNames.size());

  // When each of a pipe's latest instructions starts, in a ring.
  struct Starts {
    std::array<Instant, kMostQueued + 1> starts{};
    std::uint32_t last = 0;
  };

  std::array<ReadyTimes, kMostSimds> ready_{};
  std::array<Port, kKinds> shared_;
  std::array<Starts, kKinds> queues_;
  Instant crowded_until_ = kStart;
  std::uint32_t slowdown_ = 1;
  Cycles queue_depth_;
  std::uint32_t queue_instructions_;
};

}  // namespace gpusim::sim
