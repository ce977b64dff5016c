// Launches of one kernel that do about the same work. A few of them are timed, and stand for the rest.
#pragma once

#include <cstdint>

#include "sim/run/execute.hpp"

namespace gpusim::sim {

// What executing a launch shows of its time.
struct LaunchWork {
  std::uint64_t blocks = 1;
  std::uint64_t sms = 1;
  int block_threads = 1;
  int waves_per_block = 1;
  int blocks_per_sm = 1;
  std::uint64_t cluster_blocks = 1;
  ExecutedWork executed;
  double share_in_cache = 0;  // of its lines, when it started
};

// 0 for equals; from 1 on, neither tells the time of the other.
double distance_between(const LaunchWork& a, const LaunchWork& b);

// Times are microseconds. Each has the launch overhead in it, which does not grow with the work.
class LaunchClass {
 public:
  LaunchClass(const LaunchWork& first, double overhead) : first_(first), overhead_(overhead) {}

  const LaunchWork& first() const { return first_; }
  std::uint64_t timed() const { return timed_; }

  // Whether the next launch is to be timed.
  bool wants_timing() const { return launches_ + 1 >= next_to_time_; }
  // Each counts a launch.
  void add_timed(const LaunchWork& work, double time);
  double add_estimated(const LaunchWork& work);

 private:
  double size_of(const LaunchWork& work) const;

  LaunchWork first_;
  double overhead_;
  std::uint64_t launches_ = 0;
  std::uint64_t timed_ = 0;
  std::uint64_t next_to_time_ = 1;
  // Of the timed launches, each less the overhead and divided by its size.
  double sum_ = 0;
  double sum_of_squares_ = 0;
};

}  // namespace gpusim::sim
