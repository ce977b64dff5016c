// Finds blocks that touch a word of global memory which another changes. What such blocks do depends on when they run,
// so neither a sample nor several host threads can stand for the launch.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/device/address_map.hpp"
#include "sim/exec/op.hpp"

namespace gpusim::sim {

// An update is an atomic or a volatile access: one that takes effect in order, whatever the threads.
enum class Touch : std::uint8_t { Read, Write, Update };

Touch touch_of(const Op& op);

// Some slots for each kind of touch.
class TouchedSlots {
 public:
  SlotSet& operator[](Touch touch) { return slots_[static_cast<std::size_t>(touch)]; }
  const SlotSet& operator[](Touch touch) const { return slots_[static_cast<std::size_t>(touch)]; }
  // Gives whether any was new.
  bool add(const TouchedSlots& other);

 private:
  std::array<SlotSet, 3> slots_;
};

// What a run of blocks touches. Only the `watched` slots are logged word by word.
class TouchLog {
 public:
  struct Range {
    std::uint64_t first;
    std::uint32_t bytes;
    Touch touch;
  };

  void record(const MemoryAccess& access, Touch touch, const TouchedSlots& watched);
  void add(std::uint64_t address, std::uint32_t bytes, Touch touch, const TouchedSlots& watched);
  void end_block() { block_ends.push_back(ranges.size()); }

  TouchedSlots slots;
  std::vector<Range> ranges;
  std::vector<std::size_t> block_ends;
};

// The words that earlier blocks have touched.
class SharingLog {
 public:
  // Whether a touch clashes with an earlier one of the same word.
  using Rule = bool (*)(Touch own, Touch earlier);

  bool clashes(std::span<const TouchLog::Range> ranges, Rule rule);
  void add(std::span<const TouchLog::Range> ranges, std::optional<Touch> only = std::nullopt);

  TouchedSlots slots;

 private:
  static constexpr int kPageWordBits = 14;
  // For each 64 words and each kind of touch, a bit for each word.
  using Bits = std::array<std::uint64_t, 3>;
  using Page = std::array<Bits, (1 << kPageWordBits) / 64>;
  struct RecentPage {
    std::uint64_t number = UINT64_MAX;
    Page* page = nullptr;
  };

  // Calls `action(bits, mask)` for each 64 words of the range.
  template <class Action>
  void for_each_part(const TouchLog::Range& range, const Action& action);

  std::unordered_map<std::uint64_t, Page> pages_;
  std::array<RecentPage, 1024> recent_;
};

}  // namespace gpusim::sim
