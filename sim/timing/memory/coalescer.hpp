// From the addresses of a wave's lanes to the cache lines and sectors that they touch.
#pragma once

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

  void global(const MemoryAccess& access, std::vector<LineAccess>& lines) const;
  // Local memory is interleaved: word w of lane l lies at wave_base + 4 * (w * wave_size + l).
  void local(const MemoryAccess& access, std::uint64_t wave_base, std::vector<LineAccess>& lines) const;
  void texture(const MemoryAccess& access, std::vector<LineAccess>& lines) const;

  // Of bulk copies, whose rows share a line only with their neighbours.
  void bulk(std::span<const GlobalRange> ranges, Direction direction, std::vector<LineAccess>& lines) const;

  // Marks the lines of a write that need a byte mask, and says how often those of an atomic are updated.
  void describe_updates(const MemoryAccess& access, Direction direction, bool is_float,
                        std::span<LineAccess> lines) const;

 private:
  class LineCollector;

  int line_shift_;
  int sector_shift_;
  int wave_size_;
};

// A line's identity. Buffers lie far apart, so the high bits are folded in and neighbours stay neighbours.
constexpr LineId line_id(std::uint64_t address, int line_shift) {
  // Twice 2^32 over the golden ratio, modulo 2^32: its multiples keep the buffers' ids far apart.
  constexpr std::uint32_t kBufferStride = 0x3C6E'F372;
  return static_cast<LineId>((address >> line_shift) + (address >> kBufferSlotBits) * kBufferStride);
}

}  // namespace gpusim::sim
