#include "sim/run/thread_quota.hpp"

#include <algorithm>
#include <chrono>

#include "isa/support/interruption.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace gpusim::sim {
namespace {

// glibc keeps what a thread has freed in that thread's arena, where a run on another thread cannot use it.
void return_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace

ThreadQuota::ThreadQuota(unsigned threads, std::size_t runs)
    : even_share_(static_cast<unsigned>(std::max<std::size_t>(1, threads / std::max<std::size_t>(1, runs)))),
      heavy_share_(std::max(even_share_, std::min(2U, threads))),
      free_(std::max(1U, threads)) {}

std::unique_ptr<ThreadQuota::Lease> ThreadQuota::lease(RunWeight weight) {
  const unsigned threads = weight == RunWeight::Heavy ? heavy_share_ : even_share_;
  {
    const std::scoped_lock first_in_queue(queue_);
    std::unique_lock lock(counting_);
    while (!returned_.wait_for(lock, std::chrono::milliseconds(50), [&] { return free_ >= threads; })) stop_if_asked();
    free_ -= threads;
  }
  if (weight == RunWeight::Heavy) return_freed_memory();
  return std::make_unique<Lease>(*this, threads, weight);
}

void ThreadQuota::give_back(unsigned threads, RunWeight weight) {
  if (weight == RunWeight::Heavy) return_freed_memory();
  const std::scoped_lock lock(counting_);
  free_ += threads;
  returned_.notify_one();
}

}  // namespace gpusim::sim
