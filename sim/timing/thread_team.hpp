// Fork and join on threads that persist, since a timed run does so once for every window.
#pragma once

#include <barrier>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace gpusim::sim {

class ThreadTeam {
 public:
  using Task = std::function<void(unsigned thread)>;

  // The caller is thread 0, so a team of one starts none.
  explicit ThreadTeam(unsigned size) : barrier_(size) {
    errors_.resize(size);
    for (unsigned thread = 1; thread < size; ++thread) {
      threads_.emplace_back([this, thread] {
        for (barrier_.arrive_and_wait(); task_ != nullptr; barrier_.arrive_and_wait()) run_part(thread);
      });
    }
  }
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam() {
    task_ = nullptr;
    barrier_.arrive_and_wait();
  }

  // Runs the task on every thread. Returns when all have finished, or throws what one of them threw.
  void run(const Task& task) {
    if (threads_.empty()) return task(0);
    task_ = &task;
    barrier_.arrive_and_wait();
    run_part(0);
    for (const std::exception_ptr& error : errors_) {
      if (error) std::rethrow_exception(error);
    }
  }

 private:
  void run_part(unsigned thread) {
    try {
      (*task_)(thread);
    } catch (...) {
      errors_[thread] = std::current_exception();
    }
    barrier_.arrive_and_wait();
  }

  const Task* task_ = nullptr;
  std::barrier<> barrier_;
  std::vector<std::exception_ptr> errors_;
  std::vector<std::jthread> threads_;
};

}  // namespace gpusim::sim
