#include "sim/analyse/shared_progress.hpp"

#include <exception>
#include <mutex>
#include <numeric>
#include <vector>

#include "sim/run/parallel.hpp"

namespace gpusim::sim {

Progress part_of(const Progress& whole, double from, double to) {
  if (!whole) return {};
  return [=](double done) { whole(from + (to - from) * done); };
}

void for_each_task(std::size_t count, unsigned threads, const Progress& progress,
                   const std::function<void(std::size_t, const Progress&)>& task) {
  std::vector<double> done(count);
  std::mutex reporting;
  std::exception_ptr stop;
  for_each_index(count, threads, [&](std::size_t index) {
    const Progress report = [&](double share) {
      if (!progress) return;
      std::unique_lock lock(reporting, std::try_to_lock);
      if (!lock && share < 1) return;
      if (!lock) lock.lock();
      if (stop) std::rethrow_exception(stop);
      done[index] = share;
      try {
        progress(std::reduce(done.begin(), done.end()) / static_cast<double>(count));
      } catch (...) {
        stop = std::current_exception();
        throw;
      }
    };
    task(index, report);
    report(1);
  });
}

}  // namespace gpusim::sim
