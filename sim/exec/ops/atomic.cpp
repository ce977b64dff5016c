#include "sim/exec/ops/atomic.hpp"

#include "sim/exec/ops/combine.hpp"
#include "sim/exec/ops/float_kinds.hpp"
#include "sim/exec/ops/warp_access.hpp"

namespace gpusim::sim {
namespace {

using isa::Mode;
using isa::Type;

template <class Format>
Word combine_halves(Mode mode, Pair a, Pair b) {
  const auto element = [&](int shift) {
    using Real = typename Format::Real;
    return Format::encode(
        combine_reals<Real>(mode, Format::decode(Word(a >> shift)), Format::decode(Word(b >> shift))));
  };
  return element(16) << 16 | element(0);
}

// `bytes` has a bit for each byte of the word.
bool has_bits_in(Pair word, std::uint32_t bytes) {
  for (; bytes != 0; bytes >>= 1, word >>= 8) {
    if ((bytes & 1) != 0 && (word & 0xFF) != 0) return true;
  }
  return false;
}

template <class T>
[[gnu::noinline]] Step atomic_lane_by_lane(const Op& op, Wave& wave, LaneMask lanes) {
  const isa::Space space = op.operation.space;
  return access_lane_by_lane(op, wave, lanes, space, [&](int lane, LaneBytes memory) {
    const auto source = [&](int index) {
      return static_cast<T>(sizeof(T) == 8 ? wave.pair(op.sources[index], lane) : wave.word(op.sources[index], lane));
    };
    T old = 0;
    memory.read(&old, 0, sizeof old);
    // The adders at L2 flush f32 subnormals; those for shared memory keep them.
    const Location at = locate(space, wave.block->access.addresses[lane]);
    const auto fresh = static_cast<T>(updated(op.operation, at.space == isa::Space::Global, old, source(1), source(2)));
    if (memory.absent != 0 && has_bits_in(old ^ fresh, memory.absent))
      memory_fault(op, wave, lane, at.space, at.address, sizeof(T));
    memory.write(&fresh, 0, sizeof fresh);
    wave.word(op.results[0], lane) = static_cast<Word>(old);
    if constexpr (sizeof(T) == 8) wave.word(op.results[0].next(), lane) = static_cast<Word>(old >> 32);
  });
}

template <class T, HostSimd Simd>
Step atomic(const Op& op, Wave& wave, LaneMask lanes) {
  count_toward_check(wave, Watchdog::kPollWeight);
  if (lanes == 0) return Step::Plain;
  if (defers(op, wave, lanes)) return Step::Memory;
  // A lane's local words do not adjoin.
  bool is_local = false;
  const auto update_half = [&](int half, Word mask, const WarpPlace& place) {
    if ((is_local = place.space == isa::Space::Local)) return;
    using Value = std::conditional_t<sizeof(T) == 8, Pair, Word>;
    const LaneReader<Value> b(wave, op.sources[1], half), c(wave, op.sources[2], half);
    Word* results = wave.row(op.results[0], half);
    with_update<T>(op.operation, place.space == isa::Space::Global, [&](const auto& update) {
      for_each_lane(mask, [&, host = place.host](int lane) {
        const T old = update_in_place<T>(host + place.offsets.lanes[lane], b[lane], c[lane], update);
        results[lane] = static_cast<Word>(old);
        if constexpr (sizeof(T) == 8) results[kWarpLanes + lane] = static_cast<Word>(old >> 32);
      });
    });
  };
  const bool done = access_by_warp<Simd>(op, wave, lanes, op.operation.space, sizeof(T), update_half) && !is_local;
  return done ? Step::Memory : atomic_lane_by_lane<T>(op, wave, lanes);
}

template <class T>
struct Atomic {
  template <HostSimd Simd>
  struct On {
    static constexpr Handler run = atomic<T, Simd>;
  };
};

}  // namespace

[[gnu::noinline]] Pair updated(const isa::Operation& operation, bool flushes, Pair old, Pair b, Pair c) {
  const Mode mode = operation.mode;
  if (mode == Mode::CompareSwap) return old == b ? c : old;
  if (!isa::is_float(operation.type) || mode > Mode::Max) return combine_integers(operation, old, b);
  switch (operation.type) {
    case Type::F32: return combine_singles(mode, flushes, old, b);
    case Type::F64: return canonical_bits(combine_reals(mode, std::bit_cast<double>(old), std::bit_cast<double>(b)));
    case Type::F16:
    case Type::F16x2: return combine_halves<Half>(mode, old, b);
    default: return combine_halves<BrainFloat>(mode, old, b);
  }
}

Handler atomic_handler(const isa::Instruction& instruction, HostSimd simd) {
  if (instruction.opcode != isa::Opcode::Atomic) return nullptr;
  switch (bits_of(instruction.type)) {
    case 16: return Versions<atomic<std::uint16_t, HostSimd::Baseline>>::baseline;
    case 32: return specialised_for<Atomic<Word>::On>(simd);
    case 64: return specialised_for<Atomic<Pair>::On>(simd);
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
