// Fork and join on threads that persist, since a timed run does so twice for every window.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

#include "sim/exec/host_cache.hpp"

namespace gpusim::sim {

// Gives up after a while. Most waits are shorter than waking a thread takes, so this comes before one sleeps.
template <class Condition>
void yield_until(const Condition& condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
  while (!condition() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

class ThreadTeam {
 public:
  using Task = std::function<void(unsigned thread)>;

  // The caller is thread 0, so a team of one starts none.
  explicit ThreadTeam(unsigned size) {
    errors_.resize(size);
    for (unsigned thread = 1; thread < size; ++thread) {
      threads_.emplace_back([this, thread] {
        for (std::uint32_t runs = 1; wait_until(started_, runs), task_ != nullptr; ++runs) {
          run_part(thread);
          count_up(finished_);
        }
      });
    }
  }
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam() {
    task_ = nullptr;
    count_up(started_);
  }

  // Runs the task on every thread. Returns when all have finished, or throws what one of them threw.
  void run(const Task& task) {
    if (threads_.empty()) return task(0);
    task_ = &task;
    finished_ = 0;
    count_up(started_);
    run_part(0);
    wait_until(finished_, static_cast<std::uint32_t>(threads_.size()));
    for (const std::exception_ptr& error : errors_) {
      if (error) std::rethrow_exception(error);
    }
  }

 private:
  using Counter = std::atomic<std::uint32_t>;

  static void count_up(Counter& counter) {
    ++counter;
    counter.notify_all();
  }

  static void wait_until(const Counter& counter, std::uint32_t value) {
    yield_until([&] { return counter == value; });
    for (std::uint32_t seen = counter; seen != value; seen = counter) counter.wait(seen);
  }

  void run_part(unsigned thread) {
    try {
      (*task_)(thread);
    } catch (...) {
      errors_[thread] = std::current_exception();
    }
  }

  const Task* task_ = nullptr;
  alignas(kHostLineBytes) Counter started_ = 0;
  alignas(kHostLineBytes) Counter finished_ = 0;
  std::vector<std::exception_ptr> errors_;
  std::vector<std::jthread> threads_;
};

}  // namespace gpusim::sim
