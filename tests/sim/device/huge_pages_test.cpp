// What huge pages may cost in memory, and that they leave contents alone.
#include "sim/device/huge_pages.hpp"

#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <deque>

#include "sim/device/buffer.hpp"
#include "sim/run/parallel.hpp"

namespace gpusim::sim {
namespace {

constexpr std::uint64_t kMiB = 1 << 20;

std::uint64_t resident_bytes(const Pages& pages, std::uint64_t bytes) {
  const auto host_page = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  std::vector<unsigned char> states(bytes / host_page);
  EXPECT_EQ(mincore(pages.data(), bytes, states.data()), 0);
  return host_page * std::ranges::count_if(states, [](unsigned char state) { return (state & 1) != 0; });
}

class SparseWrites : public ::testing::TestWithParam<std::uint64_t> {};

TEST_P(SparseWrites, TakeLittleMoreThanTheyTouchInAllBuffersTogether) {
  constexpr std::uint64_t kBytes = 128 * kMiB;
  const std::uint64_t stride = GetParam() * sysconf(_SC_PAGESIZE);
  std::deque<Pages> buffers;
  std::uint64_t touched = 0, resident = 0;
  for (int i = 0; i < 4; ++i) {
    Pages& pages = buffers.emplace_back(kBytes, nullptr);
    pages.use_huge_pages();
    for (std::uint64_t offset = 0; offset < kBytes; offset += stride) pages.range(offset, 1)[0] = 1;
    touched += kBytes / GetParam();
    resident += resident_bytes(pages, kBytes);
  }
  EXPECT_GE(resident, touched);
  EXPECT_LE(resident, touched + touched / 4 + HugePages::kSpareBytes);
}

INSTANTIATE_TEST_SUITE_P(OnePageIn, SparseWrites, ::testing::Values(4, 16, 512));

TEST(HugePages, KeepWhatThreadsWroteBeforeARegionWasPromoted) {
  constexpr std::uint64_t kPages = 96 * kMiB / Pages::kPageBytes;
  // A prime step visits every page, and all regions long before any is full.
  const auto offset_of = [](std::uint64_t step) { return step * 521 % kPages * Pages::kPageBytes; };
  Pages pages(kPages * Pages::kPageBytes, nullptr);
  pages.use_huge_pages();
  for_each_index(kPages, 2, [&](std::size_t step) { pages.range(offset_of(step), 1)[0] = step % 255 + 1; });
  EXPECT_TRUE(pages.is_filled());
  for (std::uint64_t step = 0; step < kPages; ++step) ASSERT_EQ(pages.data()[offset_of(step)], step % 255 + 1);
}

TEST(HugePages, LetACopyOfADetachedBufferSeeItsContents) {
  Buffer buffer(BufferKind::Allocation, {.count = 4 * kMiB}, 0);
  buffer.pages_to_write().range(3 * kMiB, 1)[0] = 7;
  buffer.detach();
  Buffer copy(buffer);
  EXPECT_EQ(copy.pages_to_write().range(3 * kMiB, 1)[0], 7);
}

}  // namespace
}  // namespace gpusim::sim
