// The host memory behind a buffer. A page is filled, and takes room, only when it is first touched.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace gpusim::sim {

// Computes initial contents into zeroed `bytes`, which lie at `offset` in the buffer. Any thread may call it.
using Generator = std::function<void(std::uint64_t offset, std::span<std::uint8_t> bytes)>;

class HugePages;

// Told of each page before it is used.
class PageWatcher {
 public:
  virtual ~PageWatcher() = default;
  virtual void before_use(std::uint64_t page) = 0;
};

// Threads may share one. Construction throws std::bad_alloc if the host has no room.
class Pages {
 public:
  static constexpr std::uint64_t kPageBytes = 4096;

  // Without a generator they are zero.
  Pages(std::uint64_t bytes, std::shared_ptr<const Generator> generator);
  // A part of a file that another process maps too. It may start within a page.
  Pages(std::uint64_t bytes, int file, std::uint64_t offset);
  // Memory of this process that belongs to someone else.
  explicit Pages(std::span<std::uint8_t> borrowed);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  // New pages with the contents of `original`, which nobody may write while they live.
  static std::shared_ptr<Pages> copy_of(const std::shared_ptr<Pages>& original);

  // Makes the page around an offset valid in data().
  void touch(std::uint64_t offset) {
    if (!is_filled() && !filled_[offset / kPageBytes].load(std::memory_order_acquire)) fill(offset / kPageBytes);
    if (PageWatcher* watcher = watcher_.load(std::memory_order_acquire)) watcher->before_use(offset / kPageBytes);
  }
  // The same for the pages of several offsets from `start`.
  void touch_each(std::uint64_t start, std::span<const std::uint32_t> offsets) {
    bool are_ready = !is_watched();
    if (!is_filled()) {
      const std::atomic<bool>* const filled = filled_.data();
#pragma GCC unroll 8
      for (const std::uint32_t offset : offsets)
        are_ready &= filled[(start + offset) / kPageBytes].load(std::memory_order_acquire);
    }
    if (are_ready) return;
    for (const std::uint32_t offset : offsets) touch(start + offset);
  }
  bool needs_touch() const { return !is_filled() || is_watched(); }
  bool is_filled() const { return is_filled_.load(std::memory_order_acquire); }
  std::uint8_t* data() const { return data_; }
  // Touches every page of the range.
  std::span<std::uint8_t> range(std::uint64_t offset, std::uint64_t bytes);

  void set_watcher(PageWatcher* watcher) { watcher_.store(watcher, std::memory_order_release); }
  bool is_watched() const { return watcher_.load(std::memory_order_acquire) != nullptr; }

  // Comes before the first write: from then on the generator no longer tells the contents.
  void mark_written() { is_written_ = true; }
  // Takes over the pages of earlier copies that nothing else reads, so that a chain of copies stays short.
  void absorb_unshared_bases();
  // Of copies of borrowed pages: gives the lender's memory what has been written since.
  void write_back(std::uint8_t* lender) const;
  // For a run that is likely to touch most pages; see huge_pages.hpp.
  void use_huge_pages();

 private:
  Pages(std::uint64_t bytes, std::shared_ptr<const Generator> generator, std::shared_ptr<Pages> base);

  void fill(std::uint64_t page);
  std::mutex& lock_of(std::uint64_t page) const { return filling_[page / 64 % filling_.size()].mutex; }
  // These three need the page's lock.
  void fill_locked(std::uint64_t page);
  void read_source(std::uint64_t page, std::span<std::uint8_t> to) const;
  bool holds(std::uint64_t page) const { return is_filled() || filled_[page].load(std::memory_order_acquire); }

  std::uint8_t* data_ = nullptr;
  std::uint64_t bytes_ = 0;
  std::atomic<bool> is_filled_ = true;
  std::atomic<PageWatcher*> watcher_ = nullptr;
  std::vector<std::atomic<bool>> filled_;
  // The source of unfilled pages: at most one of the two.
  std::shared_ptr<const Generator> generator_;
  std::shared_ptr<Pages> base_;
  std::unique_ptr<HugePages> huge_pages_;  // null where it could have none
  bool is_written_ = false;
  bool is_borrowed_ = false;
  // Runs of pages share a lock. What filling changes lies apart from what every access reads.
  struct alignas(64) Lock {
    std::mutex mutex;
  };
  mutable std::array<Lock, 16> filling_;
  std::atomic<std::uint64_t> unfilled_ = 0;
};

}  // namespace gpusim::sim
