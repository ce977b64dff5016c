// Where allocations lie in global memory.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>

#include "isa/ir/address_space.hpp"

namespace gpusim::sim {

// From isa::kBufferBase, an allocation has a slot of its own, so that an address leads to it without a search.
inline constexpr int kBufferSlotBits = 36;
inline constexpr std::size_t kBufferSlots = 1536;
// An allocation starts within this much of its slot's start. A large one runs on into the next slots.
inline constexpr std::uint64_t kSlotStartBytes = std::uint64_t{1} << 32;
inline constexpr std::uint64_t kMaxBufferBytes = std::uint64_t{384} << 30;

constexpr std::uint64_t slot_address(std::size_t slot) {
  return isa::kBufferBase + (std::uint64_t{slot} << kBufferSlotBits);
}
// The slot that holds an address; kBufferSlots or more if none does.
constexpr std::uint32_t buffer_of(std::uint64_t address) {
  return static_cast<std::uint32_t>((address - isa::kBufferBase) >> kBufferSlotBits);
}

// For filters of one word, in which slots share bits.
constexpr std::uint64_t buffer_bit(std::uint64_t address) { return std::uint64_t{1} << buffer_of(address) % 64; }

// A bit for each slot of the address space; those past the last share bits.
using SlotSet = std::bitset<2048>;
constexpr std::size_t bit_of_slot(std::uint64_t address) { return (address >> kBufferSlotBits) % SlotSet().size(); }

// When every slot is taken, allocations are packed between the last slot and the first window of another space.
inline constexpr std::uint64_t kArenaBase = slot_address(kBufferSlots);
inline constexpr std::uint64_t kArenaEnd = isa::window_base(isa::Space::Shared);
inline constexpr std::uint64_t kWindowsEnd = isa::window_base(isa::Space::Param) + (std::uint64_t{1} << 32);
// The end of a host's address space, in which a program may choose where a buffer lies.
inline constexpr std::uint64_t kAddressesEnd = std::uint64_t{1} << 47;

// A module's constant memory is kept in global memory from here, where the host can copy to it.
inline constexpr std::uint64_t kConstantBankBase = isa::kGlobalVariableBase / 2;

}  // namespace gpusim::sim
