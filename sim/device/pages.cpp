#include "sim/device/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>
#include <utility>

#include "isa/support/rounding.hpp"
#include "sim/device/huge_pages.hpp"

namespace gpusim::sim {
namespace {

// Emscripten's mmap clears the whole range at once. There the heap gives the room, and a page is cleared at first use.
#ifdef __EMSCRIPTEN__
constexpr bool kMapsZeroPages = false;
#else
constexpr bool kMapsZeroPages = true;
#endif

std::uint8_t* reserve(std::uint64_t bytes) {
  if (!std::in_range<std::size_t>(bytes)) throw std::bad_alloc();
  if (!kMapsZeroPages) return static_cast<std::uint8_t*>(::operator new (bytes, std::align_val_t{Pages::kPageBytes}));
  void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_NOHUGEPAGE
  madvise(mapping, bytes, MADV_NOHUGEPAGE);
#endif
  return static_cast<std::uint8_t*>(mapping);
}

void release(std::uint8_t* data, std::uint64_t bytes) {
  if (!kMapsZeroPages) return ::operator delete (data, std::align_val_t{Pages::kPageBytes});
  const std::uint64_t skew = reinterpret_cast<std::uintptr_t>(data) % sysconf(_SC_PAGESIZE);
  munmap(data - skew, skew + bytes);
}

}  // namespace

Pages::Pages(std::uint64_t bytes, std::shared_ptr<const Generator> generator)
    : Pages(bytes, std::move(generator), nullptr) {}

Pages::Pages(std::uint64_t bytes, std::shared_ptr<const Generator> generator, std::shared_ptr<Pages> base)
    : bytes_(bytes), generator_(std::move(generator)), base_(std::move(base)) {
  if (bytes_ == 0) return;
  const bool may_be_huge = kMapsZeroPages && bytes_ >= HugePages::kRegionBytes;
  if (generator_ || base_ || may_be_huge || !kMapsZeroPages)
    filled_ = std::vector<std::atomic<bool>>(divide_up(bytes_, kPageBytes));
  unfilled_ = filled_.size();
  is_filled_ = filled_.empty();
  data_ = reserve(bytes_);
  if (may_be_huge) huge_pages_ = std::make_unique<HugePages>(std::span(data_, bytes_), kPageBytes);
}

// A variable of an AMD code object may start within a page.
Pages::Pages(std::uint64_t bytes, int file, std::uint64_t offset) : bytes_(bytes), is_written_(true) {
  const std::uint64_t skew = offset % sysconf(_SC_PAGESIZE);
  void* mapping =
      mmap(nullptr, skew + bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, file, static_cast<off_t>(offset - skew));
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<std::uint8_t*>(mapping) + skew;
}

Pages::Pages(std::span<std::uint8_t> borrowed)
    : data_(borrowed.data()), bytes_(borrowed.size()), is_written_(true), is_borrowed_(true) {}

Pages::~Pages() {
  if (data_ != nullptr && !is_borrowed_) release(data_, bytes_);
}

std::shared_ptr<Pages> Pages::copy_of(const std::shared_ptr<Pages>& original) {
  // Generating a page again is as quick as copying it, and leaves the original's untouched.
  if (!original->is_written_) return std::make_shared<Pages>(original->bytes_, original->generator_);
  return std::shared_ptr<Pages>(new Pages(original->bytes_, nullptr, original));
}

std::span<std::uint8_t> Pages::range(std::uint64_t offset, std::uint64_t bytes) {
  for (std::uint64_t at = offset - offset % kPageBytes; at < offset + bytes && needs_touch(); at += kPageBytes)
    touch(at);
  return {data_ + offset, bytes};
}

void Pages::absorb_unshared_bases() {
  std::vector<std::unique_lock<std::mutex>> locks;
  for (Lock& lock : filling_) locks.emplace_back(lock.mutex);
  // The first of the chain stays: zeroed pages may keep no record of which were written.
  while (base_ && base_.use_count() == 1 && base_->base_) {
    for (std::uint64_t page = 0; page < filled_.size(); ++page) {
      if (base_->holds(page)) fill_locked(page);
    }
    base_ = std::shared_ptr(base_->base_);
  }
}

void Pages::write_back(std::uint8_t* lender) const {
  if (base_) base_->write_back(lender);
  for (std::uint64_t page = 0; page < filled_.size(); ++page) {
    const std::uint64_t offset = page * kPageBytes;
    if (holds(page)) std::copy_n(data_ + offset, std::min(kPageBytes, bytes_ - offset), lender + offset);
  }
}

void Pages::use_huge_pages() {
  if (huge_pages_) huge_pages_->enable();
}

void Pages::fill(std::uint64_t page) {
  const std::scoped_lock lock(lock_of(page));
  fill_locked(page);
}

void Pages::fill_locked(std::uint64_t page) {
  if (holds(page)) return;
  const std::uint64_t offset = page * kPageBytes;
  if (huge_pages_) huge_pages_->before_first_touch(data_ + offset);
  read_source(page, {data_ + offset, std::min(kPageBytes, bytes_ - offset)});
  filled_[page].store(true, std::memory_order_release);
  if (--unfilled_ == 0) is_filled_.store(true, std::memory_order_release);
}

void Pages::read_source(std::uint64_t page, std::span<std::uint8_t> to) const {
  if (!base_) {
    if (!kMapsZeroPages) std::ranges::fill(to, 0);
    if (generator_) (*generator_)(page * kPageBytes, to);
    return;
  }
  const std::scoped_lock lock(base_->lock_of(page));
  if (!base_->holds(page)) return base_->read_source(page, to);
  std::copy_n(base_->data_ + page * kPageBytes, to.size(), to.begin());
}

}  // namespace gpusim::sim
