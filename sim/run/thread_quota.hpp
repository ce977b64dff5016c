// Deals a sweep's host threads to its timed runs. A run that needs much host memory takes two, so that half as many
// such runs are in memory at once.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

namespace gpusim::sim {

enum class RunWeight : std::uint8_t { Light, Heavy };

// Threads may share one. It must outlive its leases.
class ThreadQuota {
 public:
  class Lease {
   public:
    Lease(ThreadQuota& quota, unsigned threads, RunWeight weight) : quota_(quota), threads_(threads), weight_(weight) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { quota_.give_back(threads_, weight_); }

    unsigned threads() const { return threads_; }

   private:
    ThreadQuota& quota_;
    unsigned threads_;
    RunWeight weight_;
  };

  // The threads are to be shared by so many runs.
  ThreadQuota(unsigned threads, std::size_t runs);

  // What a light run gets.
  unsigned even_share() const { return even_share_; }
  // Waits until enough threads are free, behind any run that waits already. Throws Interrupted.
  std::unique_ptr<Lease> lease(RunWeight weight);

 private:
  void give_back(unsigned threads, RunWeight weight);

  unsigned even_share_;
  unsigned heavy_share_;
  std::mutex queue_;  // held by the run that is next, so that light runs cannot starve a heavy one
  std::mutex counting_;
  std::condition_variable returned_;
  unsigned free_;
};

using LeaseThreads = std::function<std::unique_ptr<ThreadQuota::Lease>(RunWeight)>;

}  // namespace gpusim::sim
