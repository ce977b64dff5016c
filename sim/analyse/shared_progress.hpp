// One measure of progress for work that has several stages, or runs on several threads.
#pragma once

#include <cstddef>
#include <functional>

#include "sim/run/simulate.hpp"

namespace gpusim::sim {

// For a stage that takes the whole from one share to another.
Progress part_of(const Progress& whole, double from, double to);

// As for_each_index. Each task reports its own share, and `progress` is told their mean, by one thread at a time. Once
// it has thrown, every task gets that exception from its next report.
void for_each_task(std::size_t count, unsigned threads, const Progress& progress,
                   const std::function<void(std::size_t, const Progress&)>& task);

}  // namespace gpusim::sim
