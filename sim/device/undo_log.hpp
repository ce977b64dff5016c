// What memory held before a launch wrote it. Unlike a snapshot it leaves the launch to write in place, and costs only
// the pages that are touched in the buffers that are written.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "sim/device/context.hpp"

namespace gpusim::sim {

class UndoLog {
 public:
  UndoLog();
  UndoLog(const UndoLog&) = delete;
  UndoLog& operator=(const UndoLog&) = delete;
  ~UndoLog();

  // Comes before each write, on any thread. No buffer may be copied or freed until stop().
  void watch(const Buffer& buffer, Pages& pages) {
    if (!pages.is_watched()) start_watching(buffer, pages);
  }
  void stop();

  // Puts the earlier contents back into the context that was written, or into a snapshot of it.
  void restore(Context& context) const;

 private:
  class SavedPages;

  void start_watching(const Buffer& buffer, Pages& pages);

  std::mutex adding_;
  std::vector<std::unique_ptr<SavedPages>> buffers_;
};

}  // namespace gpusim::sim
