// Loops over the lanes of a row, written so that the compiler vectorises them.
#pragma once

#include <bit>
#include <cstdint>

#include "sim/exec/wave.hpp"

namespace gpusim::sim {

// What one lane holds in one register, and in two.
using Word = std::uint32_t;
using Pair = std::uint64_t;

// A table, because the baseline instruction set cannot shift each lane by its own amount.
inline constexpr Row kLaneBits = [] {
  Row row{};
  for (int lane = 0; lane < kWarpLanes; ++lane) row.lanes[lane] = 1U << lane;
  return row;
}();

// All bits if the lane is in the mask, else none.
inline std::uint32_t lane_selector(std::uint32_t mask, int lane) {
  return (mask & kLaneBits.lanes[lane]) != 0 ? ~0U : 0;
}

inline std::uint32_t blend(std::uint32_t selector, std::uint32_t chosen, std::uint32_t otherwise) {
  return (chosen & selector) | (otherwise & ~selector);
}

inline std::uint32_t half_of(LaneMask lanes, int half) {
  return static_cast<std::uint32_t>(lanes >> (half * kWarpLanes));
}

// Calls `action(half, mask)` for each 32-lane half that has any of the lanes.
template <class Action>
void for_each_half(LaneMask lanes, const Action& action) {
#pragma GCC unroll 1
  for (int half = 0; lanes != 0; ++half, lanes >>= kWarpLanes) {
    if (const auto mask = static_cast<std::uint32_t>(lanes); mask != 0) action(half, mask);
  }
}

inline void write_row(std::uint32_t* __restrict to, const std::uint32_t* __restrict from, std::uint32_t mask) {
  if (mask == kWholeWarp) [[likely]] {
    // Not a plain copy, which GCC makes of 16-byte moves that stall the wider loads that follow.
    std::uint32_t all = kWholeWarp;
    asm("" : "+r"(all));
    for (int lane = 0; lane < kWarpLanes; ++lane) to[lane] = from[lane] & all;
    return;
  }
  for (int lane = 0; lane < kWarpLanes; ++lane) to[lane] = blend(lane_selector(mask, lane), from[lane], to[lane]);
}

inline void write_row(std::uint32_t* to, const Row& from, std::uint32_t mask) {
  write_row(to, from.lanes.data(), mask);
}

inline void fill_row(std::uint32_t* to, std::uint32_t value, std::uint32_t mask) {
  Row row;
  row.lanes.fill(value);
  write_row(to, row, mask);
}

// Gives the lanes one value, in as many words as the instruction's results have.
inline void broadcast(const Op& op, Wave& wave, LaneMask lanes, std::uint64_t value) {
  for (const RowRef ref : op.outputs) {
    for_each_half(lanes, [&](int half, std::uint32_t mask) {
      fill_row(wave.row(ref, half), static_cast<std::uint32_t>(value), mask);
    });
    value >>= 32;
  }
}

// The lanes of one half, active or not, in which a predicate holds.
inline std::uint32_t truth_mask(const Wave& wave, const SourceRef& predicate, int half) {
  const std::uint32_t* row = wave.row(predicate, half);
  std::uint32_t mask = 0;
  for (int lane = 0; lane < kWarpLanes; ++lane) mask |= kLaneBits.lanes[lane] & (row[lane] != 0 ? ~0U : 0);
  return predicate.flip != 0 ? ~mask : mask;
}

}  // namespace gpusim::sim
