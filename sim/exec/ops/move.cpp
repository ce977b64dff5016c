
#include "sim/exec/ops/move.hpp"

#include <numeric>

#include "sim/exec/execution.hpp"
#include "sim/exec/ops/lanewise.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;
using isa::Special;

template <class T>
T copy(T a) {
  return a;
}
template <class T>
T choose(Truth condition, T a, T b) {
  return condition.bit != 0 ? a : b;
}
template <class T>
std::pair<T, T> copy_both(T a, T b) {
  return {a, b};
}
Truth choose_truth(Truth condition, Truth a, Truth b) { return {choose(condition, a.bit, b.bit)}; }
Pair pack(Word low, Word high) { return Pair{high} << 32 | low; }
std::pair<Word, Word> unpack(Pair a) { return {static_cast<Word>(a), static_cast<Word>(a >> 32)}; }

Truth both(Truth a, Truth b) { return {a.bit & b.bit}; }
Truth either(Truth a, Truth b) { return {a.bit | b.bit}; }
Truth differ(Truth a, Truth b) { return {a.bit ^ b.bit}; }
Truth invert(Truth a) { return {a.bit ^ 1}; }

// One of the twelve from ClusterX on.
std::uint32_t along_cluster_axis(Special special, const ThreadBlock& block, const Launch& launch) {
  const int number = static_cast<int>(special) - static_cast<int>(Special::ClusterX);
  const auto axis = std::array{&isa::Dim3::x, &isa::Dim3::y, &isa::Dim3::z}[number % 3];
  const std::uint32_t index = block.index().*axis, size = launch.cluster_size().*axis;
  return std::array{index / size, launch.grid.*axis / size, index % size, size}[number / 3];
}

std::uint64_t uniform_special(Special special, const Wave& wave, int half) {
  const ThreadBlock& block = *wave.block;
  const Launch& launch = block.execution().launch();
  switch (special) {
    case Special::BlockX: return block.index().x;
    case Special::BlockY: return block.index().y;
    case Special::BlockZ: return block.index().z;
    case Special::BlockSizeX: return launch.block.x;
    case Special::BlockSizeY: return launch.block.y;
    case Special::BlockSizeZ: return launch.block.z;
    case Special::GridSizeX: return launch.grid.x;
    case Special::GridSizeY: return launch.grid.y;
    case Special::GridSizeZ: return launch.grid.z;
    case Special::Warp: return wave.first_thread / kWarpLanes + half;
    case Special::Sm: return block.sm();
    case Special::SmCount: return block.execution().options().sm_count;
    case Special::DynamicSharedBytes: return launch.shared_bytes;
    case Special::Frame: return wave.frame;
    case Special::ClusterRank: return block.rank();
    case Special::ClusterBlocks: return launch.cluster_size().count();
    case Special::HasClusters: return launch.cluster ? 1 : 0;
    case Special::Clock: return block.clock != nullptr ? *block.clock : wave.executed;
    default: return along_cluster_axis(special, block, launch);
  }
}

// Op::target is the Special.
Step read_special(const Op& op, Wave& wave, LaneMask lanes) {
  const auto special = static_cast<Special>(op.target);
  for_each_half(lanes, [&](int half, Word mask) {
    Word* result = wave.row(op.results[0], half);
    if (special <= Special::ThreadZ) {
      const Word warp = wave.first_thread / kWarpLanes + half;
      write_row(result, wave.block->execution().thread_indices(static_cast<int>(special), warp), mask);
    } else if (special == Special::Lane || special == Special::WaveLane) {
      Row numbers;
      std::iota(numbers.lanes.begin(), numbers.lanes.end(), special == Special::Lane ? 0 : half * kWarpLanes);
      write_row(result, numbers, mask);
    } else {
      broadcast(op, wave, LaneMask{mask} << (half * kWarpLanes), uniform_special(special, wave, half));
    }
  });
  return Step::Plain;
}

// The index is the wave's. One that is out of range moves nothing.
template <bool Writes>
Step move_indexed(const Op& op, Wave& wave, LaneMask lanes) {
  const std::size_t index = wave.word(op.sources[0], 0);
  if (index >= (Writes ? op.outputs.size() : op.inputs.size() - 1)) return Step::Plain;
  for_each_half(lanes, [&](int half, Word mask) {
    Row value;
    write_row(value.lanes.data(), wave.row(op.inputs[1 + (Writes ? 0 : index)], half), kWholeWarp);
    write_row(wave.row(op.outputs[Writes ? index : 0], half), value, mask);
  });
  return Step::Plain;
}

Handler mov_handler(const isa::Instruction& instruction, HostSimd simd) {
  if (instruction.sources[0].kind == isa::OperandKind::Special) return version_for<read_special>(simd);
  if (moves_predicate(instruction)) return vectorised<copy<Truth>>(simd);
  return bits_of(instruction.type) == 64 ? vectorised<copy<Pair>>(simd) : vectorised<copy<Word>>(simd);
}

Handler predicate_handler(Opcode opcode, HostSimd simd) {
  switch (opcode) {
    case Opcode::Select: return vectorised<choose_truth>(simd);
    case Opcode::Swap: return vectorised<copy_both<Truth>>(simd);
    case Opcode::And: return vectorised<both>(simd);
    case Opcode::Or: return vectorised<either>(simd);
    case Opcode::Xor: return vectorised<differ>(simd);
    case Opcode::Not: return vectorised<invert>(simd);
    default: return nullptr;
  }
}

}  // namespace

bool moves_predicate(const isa::Instruction& mov) {
  return mov.type == isa::Type::Pred || mov.sources[0].width == isa::Width::Predicate ||
         mov.results[0].width == isa::Width::Predicate;
}

Handler move_handler(const isa::Instruction& instruction, HostSimd simd) {
  if (instruction.opcode == Opcode::Mov) return mov_handler(instruction, simd);
  if (instruction.type == isa::Type::Pred) return predicate_handler(instruction.opcode, simd);
  switch (instruction.opcode) {
    case Opcode::Select:
      return bits_of(instruction.type) == 64 ? vectorised<choose<Pair>>(simd) : vectorised<choose<Word>>(simd);
    case Opcode::Swap:
      return bits_of(instruction.type) == 64 ? portable<copy_both<Pair>>() : vectorised<copy_both<Word>>(simd);
    case Opcode::ReadIndexed: return move_indexed<false>;
    case Opcode::WriteIndexed: return move_indexed<true>;
    case Opcode::Pack: return vectorised<pack>(simd);
    case Opcode::Unpack: return vectorised<unpack>(simd);
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
