#include "sim/timing/sm_threads.hpp"

#include <span>
#include <utility>

namespace gpusim::sim {

SmThreads::SmThreads(const SmSetup& setup, std::deque<Sm>& sms, unsigned threads)
    : sms_(sms), shares_(threads), logs_(std::size_t{2} * threads), last_logs_(logs_.size()), team_(threads) {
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
  for (std::size_t thread = 0; thread < shares_.size(); ++thread) {
    shares_[thread].next = thread * sms_.size() / shares_.size();
    shares_[thread].end = (thread + 1) * sms_.size() / shares_.size();
  }
  team_.run([&](unsigned thread) {
    if (thread == 0 && beside) beside();
    run_part(thread, step);
  });
  std::swap(logs_, last_logs_);
  if (has_deferred_.exchange(false)) apply_deferred();
}

// A thread takes its own share, and then helps with the later ones and with the earlier ones.
void SmThreads::run_part(unsigned thread, const Step& step) {
  check_last_step(thread);
  run_shares(thread, shares_.size(), step, run_aheads_[thread], logs_[std::size_t{2} * thread]);
  run_shares(0, thread, step, run_aheads_[thread], logs_[std::size_t{2} * thread + 1]);
}

// The SMs of one log come in rising order, so they may touch the same bytes.
void SmThreads::run_shares(std::size_t first, std::size_t end, const Step& step, RunAhead& run_ahead, RaceLog& log) {
  log.clear();
  run_ahead.log_races_in(log);
  bool has_deferred = false;
  for (Share& share : std::span(shares_).subspan(first, end - first)) {
    for (std::size_t index = 0; share.next < share.end && (index = share.next++) < share.end;) {
      step(sms_[index], run_ahead);
      has_deferred |= !sms_[index].blocks().deferred().empty();
    }
  }
  log.seal();
  if (has_deferred) has_deferred_ = true;
}

// Checking a step late lets the threads do it side by side, with no further meeting.
void SmThreads::check_last_step(unsigned thread) const {
  for (const RaceLog& own : std::span(last_logs_).subspan(std::size_t{2} * thread, 2)) {
    for (const RaceLog& other : last_logs_) {
      if (&other != &own && own.touches_writes_of(other)) throw NeedsOneThread();
    }
  }
}

void SmThreads::check_last_step() const {
  for (unsigned thread = 0; thread < shares_.size(); ++thread) check_last_step(thread);
}

// The step's plain accesses have taken effect already, so none may race with a deferred one.
void SmThreads::apply_deferred() {
  for (Sm& sm : sms_) {
    DeferredAccesses& deferred = sm.blocks().deferred();
    for (RaceLog& log : last_logs_) {
      if (deferred.empty() || (log.buffers() & deferred.buffers()) == 0) continue;
      deferred.for_each([&](std::uint64_t address, std::uint32_t bytes, bool writes) {
        if (log.clashes_with({address, bytes}, writes)) throw NeedsOneThread();
      });
    }
    deferred.apply();
  }
}

}  // namespace gpusim::sim
