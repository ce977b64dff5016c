// What the timing model keeps for each resident wave.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "isa/ir/imported.hpp"
#include "sim/exec/host_cache.hpp"
#include "sim/exec/wave.hpp"
#include "sim/timing/burst.hpp"
#include "sim/timing/timed_code.hpp"
#include "sim/timing/wave_states.hpp"

namespace gpusim::sim {

// The result of an access that L2 has yet to answer.
inline constexpr Wait kUnanswered(kNever, Activity::Memory);
// With wait counters: the result of an access that no wait has covered yet. Reading it is a fault.
inline constexpr Wait kUnwaited(kNever + since_start(kNever), Activity::Memory);

// The accesses behind one wait counter. The wave sees them complete in the order of their issue.
class AccessQueue {
 public:
  struct Entry {
    Wait done;
    std::uint32_t unanswered = 0;  // accesses; a group of copies has several
    std::uint32_t pc = 0;
  };

  std::uint32_t size() const { return end_ - first_; }
  Entry& at(std::uint32_t number) { return entries_[number % kQueueCapacity]; }
  // The entry that the next `close` adds.
  std::uint32_t open() const { return end_; }
  void close() { at(++end_) = {}; }
  const Entry& pop() { return at(first_++); }
  void clear() {
    first_ = end_ = 0;
    at(0) = {};
  }

  // Until at most `keeps` entries are incomplete.
  Wait wait_for(std::uint32_t keeps) {
    Wait wait;
    for (std::uint32_t number = first_; end_ - number > keeps; ++number) {
      wait = later(wait, at(number).unanswered > 0 ? kUnanswered : at(number).done);
    }
    return wait;
  }

  Instant latest = kStart;  // of all the accesses that have had their answers

 private:
  std::uint32_t first_ = 0;
  std::uint32_t end_ = 0;
  std::array<Entry, kQueueCapacity> entries_;
};

// One dependence counter of imported code. Its entry in the scoreboard says when it is zero, once that is known.
struct DependenceCounter {
  Wait done;  // of the instructions whose times are known
  std::uint32_t unanswered = 0;
};

// A draining wave has ended, but has accesses in flight.
enum class WavePhase : std::uint8_t { Running, AtBarrier, Draining, Retired };

struct alignas(kHostLineBytes) WaveTiming {
  const TimedOp* op = nullptr;  // the next to issue
  Wait* scoreboard = nullptr;
  Wait held;   // by the instruction that issued last
  Wait ready;  // the later of `held` and what the next instruction needs
  // Every cycle before this has been charged to an activity.
  Instant accounted = kStart;
  BurstCursor burst;  // in `issuing`

  AccessQueue* queues = nullptr;
  DependenceCounter* counters = nullptr;
  // The wave retires only after its accesses: when those complete that have their answers, and how many have none yet.
  Instant drained = kStart;
  std::uint32_t unanswered = 0;
  std::uint16_t wave_slot = 0;  // both on its SM
  std::uint16_t block_slot = 0;
  std::uint8_t simd = 0;
  std::uint8_t position = 0;  // on its SIMD, by age
  WavePhase phase = WavePhase::Retired;
  WaveContext context;

  // Null once its block has been executed to the end and has passed its registers on.
  alignas(kHostLineBytes) Wave* wave = nullptr;
  std::uint64_t awaits_value_in = 0;  // the window in which it last read what other blocks may be writing
  Burst issuing;
  Burst executed;  // it issues next

  void raise_counter(int counter) const {
    ++counters[counter].unanswered;
    scoreboard[entry_of_counter(counter)] = kUnanswered;
  }
  // `answered` is 1 if this ends what raise_counter began.
  void hold_counter(int counter, Wait until, std::uint32_t answered = 0) const {
    DependenceCounter& own = counters[counter];
    own.done = later(own.done, until);
    own.unanswered -= answered;
    scoreboard[entry_of_counter(counter)] = own.unanswered > 0 ? kUnanswered : own.done;
  }

  AccessQueue& queue(Queue which) const { return queues[static_cast<std::size_t>(which)]; }
  void set_results(const TimedCode& code, const TimedOp& producer, Wait available) const {
    scoreboard[producer.results[0]] = scoreboard[producer.results[1]] = available;
    for (const ScoreboardIndex index : code.more_results(producer)) scoreboard[index] = available;
  }
};

// A whole GPU's waves do not fit the host's nearer caches, so each is prefetched shortly before it issues.
inline void prefetch(const WaveTiming& wave) { prefetch_host(&wave, offsetof(WaveTiming, wave)); }
// What the wave points to.
inline void prefetch_records(const WaveTiming& wave) {
  wave.burst.prefetch();
  prefetch_host(wave.scoreboard);
  if (wave.counters != nullptr) prefetch_host(wave.counters, isa::kDependenceCounters * sizeof(DependenceCounter));
}

}  // namespace gpusim::sim
