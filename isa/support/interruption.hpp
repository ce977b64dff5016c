// Lets one thread stop the work of another, such as a build or a compiler that it waits for.
#pragma once

#include <atomic>
#include <exception>

namespace gpusim {

class Interrupted : public std::exception {};

using StopFlag = std::atomic<bool>;

// While it lives, the work of this thread obeys the flag, which may be null.
class StopScope {
 public:
  explicit StopScope(const StopFlag* flag);
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;
  ~StopScope();

 private:
  const StopFlag* outer_;
};

// This thread's, for the threads that it starts. Null if its work cannot be stopped.
const StopFlag* stop_flag();
// Throws Interrupted if that flag is set.
void stop_if_asked();

}  // namespace gpusim
