#include "sim/driver/program_memory.hpp"

#include <gmock/gmock.h>

#include "sim/config/load.hpp"
#include "sim/driver/refusal.hpp"

namespace gpusim::sim {
namespace {

using protocol::Status;

template <class Action>
Status status_of(const Action& action) {
  try {
    action();
  } catch (const Refusal& refusal) {
    return refusal.status();
  }
  return Status::Ok;
}

Arch small_gpu() {
  return load_arch("h100", std::vector<FieldOverride>{{"dram.bytes", "8 MiB"}, {"l2.bytes", "1 MiB"}});
}

TEST(ProgramMemory, RunsOutAtTheGpusSize) {
  ProgramMemory memory(small_gpu());
  const std::uint64_t first = memory.allocate({.bytes = 6 << 20});
  EXPECT_EQ(status_of([&] { memory.allocate({.bytes = (2 << 20) + 1}); }), Status::OutOfMemory);
  memory.allocate({.bytes = 2 << 20});
  memory.allocate({.bytes = 16 << 20, .is_shared_with_host = true, .counts_as_used = false});
  memory.free(first);
  EXPECT_EQ(memory.query(first).free_bytes, 6 << 20);
  EXPECT_EQ(status_of([&] { memory.free(first); }), Status::InvalidValue);
}

TEST(ProgramMemory, RowsMustEndWithinTheAllocation) {
  ProgramMemory memory(small_gpu());
  const std::uint64_t at = memory.allocate({.bytes = 10});
  memory.fill({{at}, {10}, 0x2E2D, 2});
  memory.write({{at, 4}, {2, 3}}, "abcdef");
  EXPECT_EQ(memory.read({{at}, {10}}), "ab-.cd-.ef");
  EXPECT_EQ(status_of([&] { memory.write({{at + 1, 4}, {2, 3}}, "uvwxyz"); }), Status::InvalidValue);
  EXPECT_EQ(status_of([&] { memory.read({{at, UINT64_MAX}, {1, 2}}); }), Status::InvalidValue);
  EXPECT_EQ(memory.read({{at, 4}, {2, 3}}), "abcdef");
}

TEST(ProgramMemory, TheHostSeesSharedMemoryWhileASnapshotIsKept) {
  ProgramMemory memory(small_gpu());
  const std::uint64_t at = memory.allocate({.bytes = 2, .is_shared_with_host = true});
  ASSERT_EQ(pwrite(memory.shared_file(), "ab", 2, static_cast<off_t>(at)), 2);
  Context kept = memory.context().snapshot();
  detach_from_host(memory.context(), kept);
  memory.write({{at}, {1}}, "x");
  std::string seen(2, ' ');
  ASSERT_EQ(pread(memory.shared_file(), seen.data(), 2, static_cast<off_t>(at)), 2);
  EXPECT_EQ(seen, "xb");
  EXPECT_THAT(kept.bytes_to_read(at, 2), ::testing::ElementsAre('a', 'b'));
}

TEST(RecentLines, ALaunchThatOverflowsLeavesTheEndOfEachBuffer) {
  RecentLines recent(small_gpu());
  std::vector<TouchedPage> pages;
  for (const std::size_t slot : {0, 1}) {
    for (std::uint64_t page = 0; page < 512; ++page) pages.push_back({(slot_address(slot) >> 12) + page, ~0U});
  }
  recent.add(pages);
  for (const std::size_t first : {0, 512}) {
    EXPECT_EQ(recent.share_held(std::span(pages).subspan(first, 384)), 0);
    EXPECT_EQ(recent.share_held(std::span(pages).subspan(first + 384, 128)), 1);
  }
  EXPECT_EQ(recent.lines().size(), (1 << 20) / 128);
}

TEST(RecentLines, ACopyLeavesTheLinesThatItWrites) {
  RecentLines recent(small_gpu());
  recent.add(slot_address(0) + 4096 - 1, 130);
  EXPECT_EQ(recent.lines().size(), 3);
  EXPECT_EQ(recent.share_held(std::array{TouchedPage{(slot_address(0) >> 12) + 1, 0xF}}), 0.5);
}

}  // namespace
}  // namespace gpusim::sim
