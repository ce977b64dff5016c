// From the addresses of a wave's lanes to the cache lines and sectors that they touch.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/device/address_map.hpp"
#include "sim/exec/async_effects.hpp"
#include "sim/exec/memory_access.hpp"
#include "sim/timing/memory/traffic.hpp"

namespace gpusim::sim {

// Each function appends the lines of one instruction to `lines`, each line once.
class Coalescer {
 public:
  Coalescer(int line_bytes, int sector_bytes, int wave_size);

  // These three give the number of sectors.
  std::uint32_t global(const MemoryAccess& access, std::vector<LineAccess>& lines) {
    return global_(*this, access, lines);
  }
  // Local memory is interleaved: word w of lane l lies at wave_base + 4 * (w * wave_size + l).
  std::uint32_t local(const MemoryAccess& access, std::uint64_t wave_base, std::vector<LineAccess>& lines) {
    return local_(*this, access, wave_base, lines);
  }
  std::uint32_t texture(const MemoryAccess& access, std::vector<LineAccess>& lines) {
    return texture_(*this, access, lines);
  }

  // Of bulk copies, whose rows share a line only with their neighbours.
  void bulk(std::span<const GlobalRange> ranges, Direction direction, std::vector<LineAccess>& lines) const;

  // Marks the lines of a write that need a byte mask, and says how often those of an atomic are updated.
  void describe_updates(const MemoryAccess& access, Direction direction, bool is_float,
                        std::span<LineAccess> lines) const;

 private:
  class LineCollector;

  static std::uint32_t of_global(Coalescer& self, const MemoryAccess& access, std::vector<LineAccess>& lines);
  static std::uint32_t of_local(Coalescer& self, const MemoryAccess& access, std::uint64_t wave_base,
                                std::vector<LineAccess>& lines);
  static std::uint32_t of_texture(Coalescer& self, const MemoryAccess& access, std::vector<LineAccess>& lines);

  // For the host's instruction set.
  decltype(&of_global) global_;
  decltype(&of_local) local_;
  decltype(&of_texture) texture_;
  int line_shift_;
  int sector_shift_;
  int wave_size_;
  // Lines are numbered as they are collected. By a hash of its id, this has the number of the latest.
  std::array<std::uint32_t, 1024> numbers_{};
  std::uint32_t collected_ = 0;
  // Of one access, in which a lane has at most 8 texels, or 16 words of local memory.
  std::array<LineId, 16 * kMaxLanes> ids_{};
  std::array<std::uint32_t, 16 * kMaxLanes> sectors_{};
};

// A line's identity. Buffers lie far apart, so the high bits are folded in and neighbours stay neighbours.
constexpr LineId line_id(std::uint64_t address, int line_shift) {
  // Twice 2^32 over the golden ratio, modulo 2^32: its multiples keep the buffers' ids far apart.
  constexpr std::uint32_t kBufferStride = 0x3C6E'F372;
  return static_cast<LineId>((address >> line_shift) + (address >> kBufferSlotBits) * kBufferStride);
}

}  // namespace gpusim::sim
