#include "sim/timing/sm_threads.hpp"

#include <utility>

namespace gpusim::sim {

SmThreads::SmThreads(const SmSetup& setup, std::deque<Sm>& sms, unsigned threads)
    : sms_(sms), logs_(threads), last_logs_(threads), team_(threads) {
  while (run_aheads_.size() < threads) run_aheads_.emplace_back(setup);
}

void SmThreads::start_window(std::uint64_t number) {
  for (RunAhead& run_ahead : run_aheads_) run_ahead.start_window(number);
}

void SmThreads::run(const Step& step, const std::function<void()>& beside) {
  if (run_aheads_.size() == 1) {
    if (beside) beside();
    for (Sm& sm : sms_) step(sm, run_aheads_.front());
    return;
  }
  next_sm_ = 0;
  team_.run([&](unsigned thread) {
    if (thread == 0 && beside) beside();
    run_part(thread, step);
  });
  std::swap(logs_, last_logs_);
  if (has_deferred_.exchange(false)) apply_deferred();
}

// Each thread takes its SMs in rising order, so those of one thread may touch the same bytes.
void SmThreads::run_part(unsigned thread, const Step& step) {
  check_last_step(thread);
  RaceLog& log = logs_[thread];
  log.clear();
  run_aheads_[thread].log_races_in(log);
  bool has_deferred = false;
  for (std::size_t index = next_sm_++; index < sms_.size(); index = next_sm_++) {
    step(sms_[index], run_aheads_[thread]);
    has_deferred |= !sms_[index].blocks().deferred().empty();
  }
  log.seal();
  if (has_deferred) has_deferred_ = true;
}

// Checking a step late lets the threads do it side by side, with no further meeting.
void SmThreads::check_last_step(unsigned thread) const {
  const RaceLog& own = last_logs_[thread];
  for (const RaceLog& other : last_logs_) {
    if (&other != &own && own.touches_writes_of(other)) throw NeedsOneThread();
  }
}

void SmThreads::check_last_step() const {
  for (unsigned thread = 0; thread < last_logs_.size(); ++thread) check_last_step(thread);
}

// No plain access of the step may have come between them.
void SmThreads::apply_deferred() {
  for (Sm& sm : sms_) {
    DeferredAccesses& deferred = sm.blocks().deferred();
    for (RaceLog& log : last_logs_) {
      deferred.for_each([&](std::uint64_t address, std::uint32_t bytes, bool writes) {
        if (log.clashes_with({address, bytes}, writes)) throw NeedsOneThread();
      });
    }
    deferred.apply();
  }
}

}  // namespace gpusim::sim
