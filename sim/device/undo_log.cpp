#include "sim/device/undo_log.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "isa/support/rounding.hpp"

namespace gpusim::sim {

class UndoLog::SavedPages final : public PageWatcher {
 public:
  SavedPages(const Buffer& buffer, Pages& pages)
      : address_(buffer.address()),
        bytes_(buffer.bytes()),
        pages_(&pages),
        is_saved_(divide_up(bytes_, Pages::kPageBytes)) {}

  void before_use(std::uint64_t page) override {
    if (page < is_saved_.size() && !is_saved_[page].load(std::memory_order_acquire)) save(page);
  }

  void stop() {
    if (pages_ != nullptr) std::exchange(pages_, nullptr)->set_watcher(nullptr);
  }

  void restore(Context& context) const {
    for (const auto& [page, contents] : saved_) {
      const std::span<std::uint8_t> to = context.bytes_to_write(address_ + page * Pages::kPageBytes, size_of(page));
      std::fill(std::ranges::copy(contents, to.begin()).out, to.end(), 0);
    }
  }

 private:
  std::uint64_t size_of(std::uint64_t page) const {
    return std::min(Pages::kPageBytes, bytes_ - page * Pages::kPageBytes);
  }

  // A page of zeros, as a new output's are, is kept without contents.
  void save(std::uint64_t page) {
    const std::scoped_lock lock(saving_);
    if (is_saved_[page]) return;
    const std::uint8_t* first = pages_->data() + page * Pages::kPageBytes;
    const bool is_zero = *first == 0 && std::memcmp(first, first + 1, size_of(page) - 1) == 0;
    saved_.emplace_back(page, std::vector(first, first + (is_zero ? 0 : size_of(page))));
    is_saved_[page].store(true, std::memory_order_release);
  }

  std::uint64_t address_;
  std::uint64_t bytes_;
  Pages* pages_;
  std::mutex saving_;
  std::vector<std::atomic<bool>> is_saved_;
  std::vector<std::pair<std::uint64_t, std::vector<std::uint8_t>>> saved_;
};

UndoLog::UndoLog() = default;
UndoLog::~UndoLog() { stop(); }

void UndoLog::start_watching(const Buffer& buffer, Pages& pages) {
  const std::scoped_lock lock(adding_);
  if (!pages.is_watched()) pages.set_watcher(buffers_.emplace_back(std::make_unique<SavedPages>(buffer, pages)).get());
}

void UndoLog::stop() {
  for (const std::unique_ptr<SavedPages>& buffer : buffers_) buffer->stop();
}

void UndoLog::restore(Context& context) const {
  for (const std::unique_ptr<SavedPages>& buffer : buffers_) buffer->restore(context);
}

}  // namespace gpusim::sim
