#include "sim/exec/ops/load_store.hpp"

#include <cstring>

#include "sim/exec/host_cache.hpp"
#include "sim/exec/ops/warp_access.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;
using isa::Space;

// Registers hold a word of memory each, or one narrower element.
Word bytes_per_register(const Op& op) { return std::min(4, bytes_of(op.operation.type)); }

[[gnu::noinline]] Step load_lane_by_lane(const Op& op, Wave& wave, LaneMask lanes) {
  const Word piece = bytes_per_register(op);
  return access_lane_by_lane(op, wave, lanes, op.operation.space, [&](int lane, LaneBytes memory) {
    for (Word i = 0; i < op.outputs.size(); ++i) {
      Word bits = 0;
      memory.read(&bits, i * piece, piece);
      wave.word(op.outputs[i], lane) = extended(bits, op.operation.type);
    }
  });
}

[[gnu::noinline]] Step store_lane_by_lane(const Op& op, Wave& wave, LaneMask lanes) {
  const Word piece = bytes_per_register(op);
  return access_lane_by_lane(op, wave, lanes, op.operation.space, [&](int lane, LaneBytes memory) {
    for (Word i = 0; i < op.inputs.size(); ++i) memory.write(&wave.word(op.inputs[i], lane), i * piece, piece);
  });
}

// Moves `Count` elements of type T for each lane. `Fixed` is Shared, Global, or None for whatever the op says.
template <class T, int Count, Space Fixed>
struct Transfer {
  static constexpr Word kBytes = sizeof(T) * Count;
  static constexpr Word kWarpBytes = kWarpLanes * kBytes;

  static Space space_of(const Op& op) { return Fixed == Space::None ? op.operation.space : Fixed; }
  static bool is_local(const WarpPlace& place) { return Fixed == Space::None && place.space == Space::Local; }
  static std::uint8_t* local_element(Wave& wave, const WarpPlace& place, int half, int lane, int index) {
    const std::uint64_t address = place.lowest + place.offsets.lanes[lane] + index * sizeof(T);
    return reinterpret_cast<std::uint8_t*>(stack_row(wave, address, half) + lane) + address % 4;
  }
  static Word element_at(const std::uint8_t* memory, int index) {
    T element;
    std::memcpy(&element, memory + index * sizeof(T), sizeof(T));
    return element;  // NOLINT(bugprone-signed-char-misuse)
  }

  static void load_local(const std::array<Word*, Count>& rows, Wave& wave, int half, const WarpPlace& place) {
    for (int i = 0; i < Count; ++i) {
      if (sizeof(T) == 4 && place.pattern == AddressPattern::Uniform) {
        write_row(rows[i], stack_row(wave, place.lowest + 4 * i, half), kWholeWarp);
        continue;
      }
#pragma GCC unroll 1
      for (int lane = 0; lane < kWarpLanes; ++lane)
        rows[i][lane] = element_at(local_element(wave, place, half, lane, i), 0);
    }
  }

  template <HostSimd Simd>
  static void load_contiguous(const std::array<Word*, Count>& rows, const std::uint8_t* host) {
    // The next wave mostly reads what follows.
    if (Fixed == Space::Global) prefetch_host(host + kWarpBytes, kWarpBytes + kHostLineBytes);
    if constexpr (kWarpBytes == sizeof(Row)) {
      RowMoves<Simd>::load_row(rows[0], host);
    } else if constexpr (Count == 1 || Simd != HostSimd::Avx2) {
      // AVX-512 has shuffles across a whole vector, of which the compiler makes good use.
      std::array<Row, Count> apart;
      for (int lane = 0; lane < kWarpLanes; ++lane) {
        for (int i = 0; i < Count; ++i) apart[i].lanes[lane] = element_at(host, lane * Count + i);
      }
      for (int i = 0; i < Count; ++i) write_row(rows[i], apart[i], kWholeWarp);
    } else {
      RowMoves<Simd, Count>::template gather<T, Count>(rows, [=](int lane) { return host + lane * kBytes; });
    }
  }

  // A whole warp's values go straight to its registers.
  template <HostSimd Simd>
  static void load_half(const Op& op, Wave& wave, int half, Word mask, const WarpPlace& place) {
    std::array<Row, Count> of_all_lanes;
    std::array<Word*, Count> rows;
    for (int i = 0; i < Count; ++i)
      rows[i] = mask == kWholeWarp ? wave.row(op.outputs[i], half) : of_all_lanes[i].lanes.data();
    const std::uint8_t* const host = place.host;
    if (is_local(place)) {
      load_local(rows, wave, half, place);
    } else if (place.pattern == AddressPattern::Uniform) {
      for (int i = 0; i < Count; ++i) std::fill_n(rows[i], kWarpLanes, element_at(host, i));
    } else if (place.pattern == AddressPattern::Contiguous && mask == kWholeWarp) {
      load_contiguous<Simd>(rows, host);
    } else {
      RowMoves<Simd, Count>::template gather<T, Count>(rows,
                                                       [&](int lane) { return host + place.offsets.lanes[lane]; });
    }
    for (int i = 0; mask != kWholeWarp && i < Count; ++i)
      write_row(wave.row(op.outputs[i], half), of_all_lanes[i], mask);
  }

  template <class Moves>
  static void store_half(const Op& op, Wave& wave, int half, Word mask, const WarpPlace& place) {
    std::array<const Word*, Count> rows;
    for (int i = 0; i < Count; ++i) rows[i] = wave.row(op.inputs[i], half);
    if (is_local(place)) {
      for (int i = 0; i < Count; ++i) {
        if (sizeof(T) == 4 && place.pattern == AddressPattern::Uniform) {
          write_row(stack_row(wave, place.lowest + 4 * i, half), rows[i], mask);
          continue;
        }
        for_each_lane(
            mask, [&](int lane) { std::memcpy(local_element(wave, place, half, lane, i), &rows[i][lane], sizeof(T)); });
      }
      return;
    }
    if (place.pattern == AddressPattern::Contiguous && mask == kWholeWarp)
      return Moves::template interleave<T, Count>(place.host, rows);
    alignas(Row) std::array<std::uint8_t, kWarpBytes> elements;
    Moves::template interleave<T, Count>(elements.data(), rows);
    for_each_lane_of_warp(mask, [&, host = place.host](int lane) {
      std::memcpy(host + place.offsets.lanes[lane], &elements[lane * kBytes], kBytes);
    });
  }

  template <HostSimd Simd>
  struct Load {
    static Step run(const Op& op, Wave& wave, LaneMask lanes) {
      if (lanes == 0) return Step::Plain;
      const auto move = [&](int half, Word mask, const WarpPlace& place) {
        load_half<Simd>(op, wave, half, mask, place);
      };
      return access_by_warp<Simd>(op, wave, lanes, space_of(op), kBytes, move) ? Step::Memory
                                                                               : load_lane_by_lane(op, wave, lanes);
    }
  };

  template <HostSimd Simd>
  struct Store {
    static Step run(const Op& op, Wave& wave, LaneMask lanes) {
      if (lanes == 0) return Step::Plain;
      const auto move = [&](int half, Word mask, const WarpPlace& place) {
        store_half<RowMoves<Simd, Count>>(op, wave, half, mask, place);
      };
      return access_by_warp<Simd>(op, wave, lanes, space_of(op), kBytes, move) ? Step::Memory
                                                                               : store_lane_by_lane(op, wave, lanes);
    }
  };

  static Handler handler(bool loads, HostSimd simd) {
    return loads ? specialised_for<Load>(simd) : specialised_for<Store>(simd);
  }
};

template <int Words>
Handler words_handler(bool loads, Space space, HostSimd simd) {
  if (space == Space::Global) return Transfer<Word, Words, Space::Global>::handler(loads, simd);
  if (space == Space::Shared) return Transfer<Word, Words, Space::Shared>::handler(loads, simd);
  return Transfer<Word, Words, Space::None>::handler(loads, simd);
}

template <class T>
Handler narrow_handler(bool loads, isa::Type type, HostSimd simd) {
  if (loads && is_signed(type))
    return specialised_for<Transfer<std::make_signed_t<T>, 1, Space::None>::template Load>(simd);
  return Transfer<T, 1, Space::None>::handler(loads, simd);
}

Handler vector_handler(const isa::Instruction& instruction, HostSimd simd) {
  const bool loads = instruction.opcode == Opcode::Load;
  const std::size_t count = loads ? instruction.results.size() : instruction.sources.size() - 1;
  const int element_bytes = bytes_of(instruction.type);
  if (element_bytes == 1 && count == 1) return narrow_handler<std::uint8_t>(loads, instruction.type, simd);
  if (element_bytes == 2 && count == 1) return narrow_handler<std::uint16_t>(loads, instruction.type, simd);
  switch (element_bytes >= 4 ? element_bytes * count : 0) {
    case 4: return words_handler<1>(loads, instruction.space, simd);
    case 8: return words_handler<2>(loads, instruction.space, simd);
    case 12:
      return instruction.flags.has(isa::Flag::Unaligned) ? Transfer<Word, 3, Space::None>::handler(loads, simd)
             : loads                                     ? load_lane_by_lane
                                                         : store_lane_by_lane;
    case 16: return words_handler<4>(loads, instruction.space, simd);
    default: return loads ? load_lane_by_lane : store_lane_by_lane;
  }
}

// A compiler widens a scalar load up to an alignment that it knows, which may take it past the end of a buffer.
[[gnu::noinline]] void load_widened(const Op& op, Wave& wave) {
  const std::uint64_t address = wave.block->access.addresses[0] = lane_address(op, wave, op.operation.space, 0);
  const Location at = locate(op.operation.space, address);
  const Region region = region_at(op, wave, at);
  const std::uint64_t end = region.first + region.bytes;
  const bool is_widened =
      region.holds(at.address, 1) && at.address + op.bytes <= round_up<std::uint64_t>(end, kWidestAlignment);
  const auto bytes = static_cast<Word>(is_widened ? std::min<std::uint64_t>(op.bytes, end - at.address) : op.bytes);
  const LaneBytes memory = lane_bytes(op, wave, 0, at, bytes);
  for (Word offset = 0; offset < op.bytes; offset += kWordBytes) {
    Word& word = wave.word(op.outputs[offset / kWordBytes], 0) = 0;
    if (offset < bytes) memory.read(&word, offset, std::min(bytes - offset, kWordBytes));
  }
  finish_lane_by_lane(wave.block->access, op.operation.space, bytes, 1);
}

Step scalar_load(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  if (may_be_unaligned(op) && bytes_per_register(op) == kWordBytes) {
    load_widened(op, wave);
  } else {
    load_lane_by_lane(op, wave, 1);
  }
  for (const RowRef ref : op.outputs) fill_row(wave.row(ref, 0), wave.word(ref, 0), kWholeWarp);
  return Step::Memory;
}

Step volatile_load(const Op& op, Wave& wave, LaneMask lanes) {
  count_toward_check(wave, Watchdog::kPollWeight);
  return defers(op, wave, lanes) ? Step::Memory : op.inner(op, wave, lanes);
}

Step volatile_store(const Op& op, Wave& wave, LaneMask lanes) {
  return defers(op, wave, lanes) ? Step::Memory : op.inner(op, wave, lanes);
}

[[gnu::noinline]] Step copy_lane_by_lane(const Op& op, Wave& wave, LaneMask lanes) {
  MemoryAccess& access = wave.block->access;
  LaneMask reading = 0;
  for_each_lane(lanes, [&](int lane) {
    const std::uint64_t to = lane_address(op, wave, Space::Shared, lane);
    const std::uint64_t from = wave.pair(op.sources[1], lane);
    const Word wanted = std::min(op.bytes, wave.word(op.sources[3], lane));
    std::uint8_t* shared = lane_bytes(op, wave, lane, {Space::Shared, to}, op.bytes).first;
    if (wanted == op.bytes) {
      lane_bytes(op, wave, lane, {Space::Global, from}, op.bytes).read(shared, 0, op.bytes);
    } else {
      std::memset(shared, 0, op.bytes);
      for (Word i = 0; i < wanted; ++i) shared[i] = *lane_bytes(op, wave, lane, {Space::Global, from + i}, 1).first;
    }
    access.addresses[lane] = wanted > 0 ? from : to;
    access.shared_addresses[lane] = static_cast<Word>(to);
    reading |= wanted > 0 ? LaneMask{1} << lane : 0;
  });
  return reading != 0 ? finish_lane_by_lane(access, Space::Global, op.bytes, reading)
                      : finish_lane_by_lane(access, Space::Shared, op.bytes, lanes);
}

// The copy is done at once; only the timing model delays it.
template <Word Bytes, HostSimd Simd>
Step copy_async(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes == 0) return Step::Plain;
  wave.block->access.shared_lanes = lanes;
  std::array<WarpPlace, 2> targets;
  bool plain = true;
  for_each_half(lanes, [&](int half, Word mask) {
    const Word* wanted = wave.row(op.sources[3], half);
    Word partial = 0;
    for (int lane = 0; lane < kWarpLanes; ++lane) partial |= wanted[lane] < Bytes ? kLaneBits.lanes[lane] : 0;
    plain =
        plain && (partial & mask) == 0 && place_warp<Simd>(targets[half], op, wave, Space::Shared, half, mask, Bytes);
  });
  Op load = op;
  load.sources[0] = op.sources[1];
  load.offset = 0;
  const auto copy_half = [&](int half, Word mask, const WarpPlace& from) {
    const WarpPlace& to = targets[half];
    for_each_lane_of_warp(mask, [&, target = to.host, source = from.host](int lane) {
      std::memcpy(target + to.offsets.lanes[lane], source + from.offsets.lanes[lane], Bytes);
    });
    Word* addresses = &wave.block->access.shared_addresses[half * kWarpLanes];
    for (int lane = 0; lane < kWarpLanes; ++lane) addresses[lane] = to.lowest + to.offsets.lanes[lane];
  };
  return plain && access_by_warp<Simd>(load, wave, lanes, Space::Global, Bytes, copy_half)
             ? Step::Memory
             : copy_lane_by_lane(op, wave, lanes);
}

template <Word Bytes>
struct AsyncCopy {
  template <HostSimd Simd>
  struct On {
    static constexpr Handler run = copy_async<Bytes, Simd>;
  };
};

Handler copy_handler(const isa::Operand& size, HostSimd simd) {
  switch (size.is_immediate() ? size.bits : 0) {
    case 4: return specialised_for<AsyncCopy<4>::On>(simd);
    case 8: return specialised_for<AsyncCopy<8>::On>(simd);
    case 16: return specialised_for<AsyncCopy<16>::On>(simd);
    default: return nullptr;
  }
}

}  // namespace

Handler volatile_handler(const isa::Instruction& instruction) {
  if (!instruction.flags.has(isa::Flag::Volatile)) return nullptr;
  return instruction.opcode == Opcode::Load    ? volatile_load
         : instruction.opcode == Opcode::Store ? volatile_store
                                               : nullptr;
}

Handler load_store_handler(const isa::Instruction& instruction, HostSimd simd) {
  switch (instruction.opcode) {
    case Opcode::Load:
      return is_scalar(instruction) ? version_for<scalar_load>(simd) : vector_handler(instruction, simd);
    case Opcode::Store: return vector_handler(instruction, simd);
    case Opcode::CopyAsync: return copy_handler(instruction.sources[2], simd);
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
