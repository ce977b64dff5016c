// Threads that do their parts of one task together, again and again.
#pragma once

#include <barrier>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace gpusim::sim {

class Crew {
 public:
  using Task = std::function<void(unsigned member)>;

  // The caller is member 0, so a crew of one starts no thread.
  explicit Crew(unsigned size) : meeting_(size) {
    errors_.resize(size);
    for (unsigned member = 1; member < size; ++member) {
      helpers_.emplace_back([this, member] {
        for (meeting_.arrive_and_wait(); task_ != nullptr; meeting_.arrive_and_wait()) do_part(member);
      });
    }
  }
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    task_ = nullptr;
    meeting_.arrive_and_wait();
  }

  // Returns when all have finished, or throws what one of them threw.
  void run(const Task& task) {
    if (helpers_.empty()) return task(0);
    task_ = &task;
    meeting_.arrive_and_wait();
    do_part(0);
    for (const std::exception_ptr& error : errors_) {
      if (error) std::rethrow_exception(error);
    }
  }

 private:
  void do_part(unsigned member) {
    try {
      (*task_)(member);
    } catch (...) {
      errors_[member] = std::current_exception();
    }
    meeting_.arrive_and_wait();
  }

  const Task* task_ = nullptr;
  std::barrier<> meeting_;
  std::vector<std::exception_ptr> errors_;
  std::vector<std::jthread> helpers_;
};

}  // namespace gpusim::sim
