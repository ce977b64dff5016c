// Shares the steps of a window among host threads, such that the values are those of one thread that takes the SMs in
// order. docs/design/timing-windows.md has the invariants.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <vector>

#include "sim/timing/sm.hpp"
#include "sim/timing/thread_team.hpp"

namespace gpusim::sim {

class SmThreads {
 public:
  using Step = std::function<void(Sm&, RunAhead&)>;

  SmThreads(const SmSetup& setup, std::deque<Sm>& sms, unsigned threads);

  // Takes every SM through a step. One thread does `beside` first. Throws NeedsOneThread, also for a race in the step
  // before.
  void run(const Step& step, const std::function<void()>& beside = {});
  // Throws NeedsOneThread if the last step had a race.
  void check_last_step() const;

  void start_window(std::uint64_t number);
  const std::deque<RunAhead>& run_aheads() const { return run_aheads_; }

 private:
  // Consecutive SMs that one thread takes first, so that they stay in its core's caches.
  struct alignas(kHostLineBytes) Share {
    std::atomic<std::size_t> next = 0;
    std::size_t end = 0;
  };

  void run_part(unsigned thread, const Step& step);
  void run_shares(std::size_t first, std::size_t end, const Step& step, RunAhead& run_ahead, RaceLog& log);
  void check_last_step(unsigned thread) const;
  void apply_deferred();

  std::deque<Sm>& sms_;
  // By thread.
  std::deque<RunAhead> run_aheads_;
  std::vector<Share> shares_;
  // Two for each thread.
  std::vector<RaceLog> logs_;
  std::vector<RaceLog> last_logs_;
  std::atomic<bool> has_deferred_ = false;
  ThreadTeam team_;
};

}  // namespace gpusim::sim
