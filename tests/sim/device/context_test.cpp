// Device memory that outlives a launch: allocation, copies, snapshots and modules.
#include "sim/device/context.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <random>
#include <thread>

#include "tests/support/kernel_run.hpp"

namespace gpusim::sim::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Bytes = std::vector<std::uint8_t>;

constexpr std::uint64_t kPage = Pages::kPageBytes;

Bytes read(const Context& context, std::uint64_t address, std::size_t count) {
  Bytes bytes(count);
  context.copy_to_host(bytes, address);
  return bytes;
}

// Each byte holds the number of its page, from 1.
Generator page_numbers(std::atomic<int>& calls) {
  return [&calls](std::uint64_t offset, std::span<std::uint8_t> bytes) {
    ++calls;
    std::ranges::fill(bytes, offset / kPage + 1);
  };
}

TEST(Contexts, CopyToFromAndWithinTheDevice) {
  Context context;
  const std::uint64_t a = context.allocate({.count = 8});
  const std::uint64_t b = context.allocate({.count = 4});
  EXPECT_THAT(read(context, a, 8), Each(0));
  context.copy_to_device(a + 2, Bytes{1, 2, 3});
  context.copy_on_device(b, a + 1, 4);
  EXPECT_THAT(read(context, b, 4), ElementsAre(0, 1, 2, 3));
  context.copy_on_device(a + 3, a + 2, 3);
  EXPECT_THAT(read(context, a, 8), ElementsAre(0, 0, 1, 1, 2, 3, 0, 0));
}

TEST(Contexts, RefuseWhatLiesOutsideAnAllocation) {
  Context context;
  const std::uint64_t a = context.allocate({"a", isa::Type::F32, 2});
  EXPECT_THAT(message_of<InputError>([&] { read(context, a + 8, 1); }), HasSubstr("just past the end of 'a'"));
  EXPECT_THAT(message_of<InputError>([&] { context.copy_to_device(a + 4, Bytes(5)); }), HasSubstr("at byte 4 of 'a'"));
  EXPECT_THROW(context.free(a + 4), InputError);
  context.free(a);
  EXPECT_THROW(read(context, a, 1), InputError);
  EXPECT_THAT(message_of<InputError>([&] { context.free(a); }), HasSubstr("free already"));
  EXPECT_THAT(message_of<InputError>([&] { context.allocate({.count = kMaxBufferBytes + 1}); }), HasSubstr("384 GiB"));
}

TEST(Contexts, GiveALargeAllocationSeveralSlots) {
  constexpr std::uint64_t kBytes = std::uint64_t{150} << 30;
  Context context;
  const std::uint64_t freed = context.allocate({.count = 1}), small = context.allocate({.count = 1});
  context.free(freed);
  const std::uint64_t large = context.allocate({.count = kBytes});
  EXPECT_GT(large, small);
  EXPECT_EQ(buffer_of(context.allocate({.count = 1})), buffer_of(freed));
  EXPECT_GT(context.allocate({.count = 1}), large + kBytes);
  context.copy_to_device(large + kBytes - 1, Bytes{7});
  EXPECT_THAT(read(context, large + kBytes - 2, 2), ElementsAre(0, 7));
}

TEST(Contexts, HoldMoreAllocationsThanThereAreSlots) {
  Context context;
  std::vector<std::uint64_t> addresses(2 * kBufferSlots);
  for (std::size_t i = 0; i < addresses.size(); ++i) {
    addresses[i] = context.allocate({.count = 512});
    context.copy_to_device(addresses[i] + 511, Bytes{static_cast<std::uint8_t>(i)});
  }
  for (const std::size_t freed : {std::size_t{5}, kBufferSlots + 5}) context.free(addresses[freed]);
  const std::uint64_t again = context.allocate({.count = 512});
  EXPECT_EQ(buffer_of(again), 5);
  EXPECT_THROW(read(context, addresses[5], 1), InputError);
  EXPECT_THROW(read(context, addresses[kBufferSlots + 5], 1), InputError);
  for (std::size_t i = 6; i < addresses.size(); i += 7) {
    ASSERT_EQ(addresses[i] % 256, 0);
    ASSERT_THAT(read(context, addresses[i] + 511, 1), ElementsAre(i % 256));
    ASSERT_EQ(context.memory().find(addresses[i] + 512), nullptr);
  }
}

TEST(Snapshots, SeeNeitherTheWritesNorTheAllocationsOfTheOther) {
  Context context;
  const std::uint64_t a = context.allocate({.count = 3});
  context.copy_to_device(a, Bytes{1, 1, 1});
  Context snapshot = context.snapshot();
  context.copy_to_device(a, Bytes{2});
  snapshot.copy_to_device(a + 1, Bytes{3});
  EXPECT_THAT(read(context, a, 3), ElementsAre(2, 1, 1));
  EXPECT_THAT(read(snapshot, a, 3), ElementsAre(1, 3, 1));

  const std::uint64_t own = snapshot.allocate({.count = 1});
  context.free(a);
  EXPECT_THROW(read(context, own, 1), InputError);
  EXPECT_THAT(read(snapshot, a, 3), ElementsAre(1, 3, 1));
}

TEST(Snapshots, ShareABufferUntilItIsWritten) {
  std::atomic<int> generated = 0;
  Context context;
  const std::uint64_t a = context.allocate({.count = 1000 * kPage}, page_numbers(generated));
  Context first = context.snapshot();
  const Context second = context.snapshot();
  EXPECT_EQ(generated, 0);
  EXPECT_THAT(read(first, a + 7 * kPage - 1, 2), ElementsAre(7, 8));
  EXPECT_EQ(first.bytes_to_read(a + 7 * kPage, 1).data(), second.bytes_to_read(a + 7 * kPage, 1).data());
  EXPECT_EQ(generated, 2);

  first.copy_to_device(a + 7 * kPage, Bytes{99});
  EXPECT_THAT(read(first, a + 7 * kPage, 2), ElementsAre(99, 8));
  EXPECT_THAT(read(second, a + 7 * kPage, 2), ElementsAre(8, 8));
  EXPECT_EQ(generated, 3);
}

TEST(Snapshots, OfAVastBufferCostOnlyThePagesThatAreTouched) {
  Context context;
  const std::uint64_t last = context.allocate({.count = std::uint64_t{32} << 30}) + (std::uint64_t{32} << 30) - 1;
  context.copy_to_device(last, Bytes{1});
  Context snapshot = context.snapshot();
  snapshot.copy_to_device(last - 1, Bytes{2});
  EXPECT_THAT(read(snapshot, last - 1, 2), ElementsAre(2, 1));
  EXPECT_FALSE(snapshot.memory().find(last)->pages_to_read().is_filled());
}

TEST(Snapshots, CanBeTakenAndWrittenOnSeveralThreads) {
  std::atomic<int> generated = 0;
  Context context;
  const std::uint64_t a = context.allocate({.count = 64 * kPage}, page_numbers(generated));
  context.copy_to_device(a, Bytes{100});
  std::array<int, 4> sums{};
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 0; i < sums.size(); ++i) {
      threads.emplace_back([&, i] {
        Context own = context.snapshot();
        own.copy_to_device(a + kPage, Bytes{static_cast<std::uint8_t>(i)});
        for (std::uint64_t page = 0; page < 64; ++page) sums[i] += read(own, a + page * kPage, 1)[0];
      });
    }
  }
  const int others = 100 + (3 + 64) * 62 / 2;
  EXPECT_THAT(sums, ElementsAre(others, others + 1, others + 2, others + 3));
}

// Snapshots of snapshots are written and dropped in any order, against plain copies of the bytes.
TEST(Snapshots, AgreeWithWholeCopies) {
  constexpr std::uint64_t kBytes = 5 * kPage + 17;
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::atomic<int> generated = 0;
    std::vector<std::pair<Context, Bytes>> live(1);
    const std::uint64_t a =
        live[0].first.allocate({.count = kBytes}, seed % 2 == 0 ? page_numbers(generated) : Generator());
    for (std::uint64_t i = 0; i < kBytes; ++i) live[0].second.push_back(seed % 2 == 0 ? i / kPage + 1 : 0);
    for (int step = 0; step < 300; ++step) {
      const std::size_t chosen = random() % live.size();
      auto& [context, expected] = live[chosen];
      const std::uint64_t at = random() % kBytes;
      switch (random() % 4) {
        case 0: live.push_back({context.snapshot(), expected}); break;
        case 1: context.copy_to_device(a + at, Bytes{expected[at] = random()}); break;
        case 2: ASSERT_EQ(read(context, a + at, 1)[0], expected[at]) << "seed " << seed; break;
        default:
          if (live.size() > 1) live.erase(live.begin() + static_cast<std::ptrdiff_t>(chosen));
      }
    }
    for (const auto& [context, expected] : live) ASSERT_EQ(read(context, a, kBytes), expected) << "seed " << seed;
  }
}

// Without absorbing the copies that were dropped, reading the untouched page would recurse through all of them.
TEST(Snapshots, KeptOneAtATimeLeaveNoLongChain) {
  Context context;
  const std::uint64_t a = context.allocate({.count = 2 * kPage});
  context.copy_to_device(a + kPage, Bytes{7});
  Context before;
  for (int step = 0; step < 100'000; ++step) {
    before = context.snapshot();
    context.copy_to_device(a, Bytes{static_cast<std::uint8_t>(step)});
  }
  EXPECT_THAT(read(context, a + kPage, 1), ElementsAre(7));
  EXPECT_EQ(read(before, a, 1)[0] + 1, read(context, a, 1)[0]);
}

}  // namespace
}  // namespace gpusim::sim::testing
