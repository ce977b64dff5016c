#include "sim/device/huge_pages.hpp"

#ifdef __linux__
#include <linux/mman.h>
#include <sys/mman.h>
#endif

#include <algorithm>

namespace gpusim::sim {
namespace {

// A region reports its touches in batches, so that threads seldom meet at the credit.
constexpr std::int64_t kPagesPerReport = 32;

// Each byte that is touched earns the credit one part in so many.
constexpr std::int64_t kTouchedPerSpareByte = 4;

// The bytes that huge pages may still hold untouched. The host's memory is the process's, so all contexts share it.
std::atomic<std::int64_t> huge_page_credit = HugePages::kSpareBytes;

enum class PageSize : std::uint8_t { Small, Huge };

void advise([[maybe_unused]] std::span<std::uint8_t> bytes, [[maybe_unused]] PageSize size) {
#ifdef __linux__
  madvise(bytes.data(), bytes.size(), size == PageSize::Huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
}

// Moves the small pages of a region into a huge one. Before Linux 6.1, the host does so only in its own time.
void collapse([[maybe_unused]] std::span<std::uint8_t> region) {
#ifdef MADV_COLLAPSE
  madvise(region.data(), region.size(), MADV_COLLAPSE);
#endif
}

std::span<std::uint8_t> whole_regions_of(std::span<std::uint8_t> mapping) {
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(mapping.data()) % HugePages::kRegionBytes;
  const std::span<std::uint8_t> aligned = mapping.subspan(std::min(head, mapping.size()));
  return aligned.first(aligned.size() - aligned.size() % HugePages::kRegionBytes);
}

}  // namespace

HugePages::HugePages(std::span<std::uint8_t> mapping, std::int64_t page_bytes)
    : whole_regions_(whole_regions_of(mapping)),
      page_bytes_(page_bytes),
      regions_(whole_regions_.size() / kRegionBytes) {}

HugePages::~HugePages() { huge_page_credit -= own_credit_; }

void HugePages::enable() {
  if (is_enabled_.exchange(true)) return;
  advise(whole_regions_, PageSize::Huge);
  is_advised_whole_ = true;
}

void HugePages::before_first_touch(const std::uint8_t* page) {
  const auto index = static_cast<std::size_t>(page - whole_regions_.data()) / kRegionBytes;
  if (index >= regions_.size()) return;
  Region& region = regions_[index];
  const std::int64_t touched = region.touched++;
  if (touched % kPagesPerReport != 0) return;
  const std::int64_t reported = touched == 0 ? 0 : kPagesPerReport * page_bytes_;
  add_credit(reported / kTouchedPerSpareByte + (region.is_huge ? reported : 0));
  if (is_enabled_ && !region.is_huge)
    try_to_promote(region, whole_regions_.subspan(index * kRegionBytes, kRegionBytes), touched * page_bytes_);
}

void HugePages::try_to_promote(Region& region, std::span<std::uint8_t> bytes, std::int64_t touched_bytes) {
  if (!take_credit(kRegionBytes - touched_bytes)) {
    if (is_advised_whole_.exchange(false)) advise(whole_regions_, PageSize::Small);
    return;
  }
  region.is_huge = true;
  if (!is_advised_whole_) advise(bytes, PageSize::Huge);
  if (touched_bytes > 0) collapse(bytes);
}

void HugePages::add_credit(std::int64_t bytes) {
  own_credit_ += bytes;
  huge_page_credit += bytes;
}

bool HugePages::take_credit(std::int64_t bytes) {
  if (huge_page_credit < bytes) return false;
  add_credit(-bytes);
  return true;
}

}  // namespace gpusim::sim
