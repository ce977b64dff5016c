// The factors of a wgmma as floats, which hold every one of its types exactly.
#pragma once

#include <array>
#include <cstring>
#include <span>

#include "isa/ir/wgmma.hpp"
#include "sim/exec/lanes.hpp"
#include "sim/exec/small_floats.hpp"
#include "sim/exec/thread_block.hpp"

namespace gpusim::sim::wgmma {

inline constexpr int kRows = isa::kWgmmaRows;
inline constexpr int kTile = SharedMatrix::kTileLines;
inline constexpr int kRowWords = isa::kWgmmaDepthBytes / kWordBytes;
inline constexpr int kQuad = 4;  // the lanes that share a row

// A value for each row: of a at one depth, or of one column of the result.
struct alignas(64) Column {
  std::array<float, kRows> rows;
};

// Calls `action(element, decode)`, where `element` is of an unsigned type of the same size.
template <class Action>
void with_decoder(isa::Type type, const Action& action) {
  using isa::Type;
  constexpr std::uint8_t kByte = 0;
  constexpr std::uint16_t kHalf = 0;
  switch (type) {
    case Type::F16: return action(kHalf, [](Word bits) { return Half::decode(bits); });
    case Type::BF16: return action(kHalf, [](Word bits) { return BrainFloat::decode(bits); });
    case Type::TF32: return action(Word{}, [](Word bits) { return TensorFloat::decode(bits >> kTensorShift); });
    case Type::E4M3: return action(kByte, [](Word bits) { return Float8E4M3::decode(bits); });
    case Type::E5M2: return action(kByte, [](Word bits) { return Float8E5M2::decode(bits); });
    case Type::I8:
      return action(kByte, [](Word bits) { return static_cast<float>(static_cast<std::int32_t>(bits << 24) >> 24); });
    default: return action(kByte, [](Word bits) { return static_cast<float>(static_cast<std::int32_t>(bits & 0xFF)); });
  }
}

// Elements that lie side by side.
inline void decode_run(isa::Type type, std::span<const std::uint8_t> bytes, float* __restrict to) {
  if (type == isa::Type::B32) {
    for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit)
      to[bit] = static_cast<float>(bytes[bit / 8] >> bit % 8 & 1);
    return;
  }
  with_decoder(type, [&](auto element, const auto& decode) {
    for (std::size_t index = 0; index < bytes.size() / sizeof element; ++index) {
      std::memcpy(&element, &bytes[index * sizeof element], sizeof element);
      to[index] = decode(element);
    }
  });
}

// Chunk c of line l goes to l * line_bytes + c * kChunkBytes; if the matrix is transposed, lines are depths.
inline void gather_tile(ThreadBlock& block, const SharedMatrix& matrix, std::uint32_t tile, std::uint8_t* to,
                        std::size_t line_bytes) {
  const std::uint8_t* memory = block.shared().data();
  const std::uint32_t start = block.shared_start() & isa::kSharedOffsetMask;
  const std::size_t group_bytes = matrix.is_transposed() ? kTile * line_bytes : kChunkBytes;
  for (std::uint32_t group = 0; group < matrix.chunks_per_tile() / kTile; ++group) {
    std::array<std::uint32_t, kTile> addresses;
    for (std::uint32_t line = 0; line < kTile; ++line) addresses[line] = matrix.address(tile, group, line) - start;
    for (int line = 0; line < kTile; ++line)
      std::memcpy(to + group * group_bytes + line * line_bytes, memory + addresses[line], kChunkBytes);
  }
}

// Word w of each row of a.
using RowWords = std::array<std::array<Word, kRows>, kRowWords>;

inline void gather_rows(ThreadBlock& block, const SharedMatrix& matrix, RowWords& words) {
  alignas(64) std::array<std::array<Word, kRowWords>, kRows> rows;
  for (int tile = 0; tile < kRows / kTile; ++tile)
    gather_tile(block, matrix, tile, reinterpret_cast<std::uint8_t*>(&rows[tile * kTile]), sizeof rows[0]);
  for (int row = 0; row < kRows; ++row) {
    for (int word = 0; word < kRowWords; ++word) words[word][row] = rows[row][word];
  }
}

// A wave's first two registers hold the first four words of its rows, eight rows each; the others, the last four.
inline void gather_registers(std::span<const Wave> warpgroup, std::size_t index, RowWords& words) {
  for (int side = 0; side < 2; ++side) {
    alignas(64) std::array<std::array<Word, kQuad>, kRows> rows;
    for (int part = 0; part < kRows / kTile; ++part) {
      const Wave& wave = warpgroup[part / 2];
      const Op& op = *wave.block->warpgroups.uncommitted(wave)[index].op;
      std::memcpy(&rows[part * kTile], wave.row(op.inputs[2 * side + part % 2], 0), sizeof(Row));
    }
    for (int row = 0; row < kRows; ++row) {
      for (int word = 0; word < kQuad; ++word) words[side * kQuad + word][row] = rows[row][word];
    }
  }
}

inline void decode_rows(isa::Type type, const RowWords& words, Column* __restrict to) {
  const auto decode_each = [&](int count, const auto& decode) {
    for (int word = 0; word < kRowWords; ++word) {
      for (int element = 0; element < count; ++element) {
        for (int row = 0; row < kRows; ++row)
          to[word * count + element].rows[row] = decode(words[word][row] >> element * 32 / count);
      }
    }
  };
  if (type == isa::Type::B32)
    return decode_each(32, [](Word bits) { return static_cast<float>(static_cast<std::int32_t>(bits & 1)); });
  with_decoder(type, [&](auto element, const auto& decode) { decode_each(kWordBytes / sizeof element, decode); });
}

// Spreads the `kept` columns at the start of `a` over twice as many, as the metadata say. Each four bits of those place
// two elements among four; a tf32 counts as two halves.
inline void spread_sparse(std::span<const Wave> warpgroup, std::size_t index, int kept, Column* a) {
  constexpr int kMostKept = isa::kWgmmaDepthBytes;
  std::array<Column, kMostKept> dense;
  std::copy_n(a, kept, dense.begin());
  std::fill_n(a, 2 * kept, Column{});
  for (int row = 0; row < kRows; ++row) {
    const Wave& wave = warpgroup[row / (2 * kTile)];
    const Op& op = *wave.block->warpgroups.uncommitted(wave)[index].op;
    const std::span<const RowRef> sparsity = op.inputs.last(op.outputs.size() + 2);
    const int quad = row % kTile * kQuad, lower = row / kTile % 2;
    const int pair = quad + static_cast<int>(wave.word(sparsity[1], 0) % 2) * 2;
    const auto half = [&](int lane) { return wave.word(sparsity[0], lane) >> 16 * lower & 0xFFFF; };
    const Pair places =
        kept == kMostKept ? Pair{wave.word(sparsity[0], quad + 2 + lower)} << 32 | wave.word(sparsity[0], quad + lower)
                          : half(pair + 1) << 16 | half(pair);
    for (int element = 0; element < kept; ++element) {
      const Pair depth = kept == kRowWords ? element * Pair{2} + (places >> 4 * element & 3) / 2
                                           : element / 2 * Pair{4} + (places >> 2 * element & 3);
      a[depth].rows[row] = dense[element].rows[row];
    }
  }
}

// Decodes the first factor of the warpgroup's uncommitted product at `index`, as a column for each step of its depth.
inline void decode_a(std::span<const Wave> warpgroup, std::size_t index, int depth, Column* a) {
  ThreadBlock& block = *warpgroup.front().block;
  const Product& product = block.warpgroups.uncommitted(warpgroup.front())[index];
  const isa::Operation& operation = product.op->operation;
  alignas(64) RowWords words;
  if (product.a.is_transposed()) {
    const std::span bytes(reinterpret_cast<std::uint8_t*>(&words), sizeof words);
    for (int tile = 0; tile < kRows / kTile; ++tile)
      gather_tile(block, product.a, tile, &bytes[tile * kChunkBytes], kRows * sizeof(std::uint16_t));
    decode_run(operation.source_type, bytes, reinterpret_cast<float*>(a));
  } else {
    if (product.a.tiles() > 0) {
      gather_rows(block, product.a, words);
    } else {
      gather_registers(warpgroup, index, words);
    }
    decode_rows(operation.source_type, words, a);
  }
  if (operation.flags.has(isa::Flag::Sparse)) spread_sparse(warpgroup, index, depth / 2, a);
  for (int step = 0; operation.flags.has(isa::Flag::Negate) && step < depth; ++step) {
    for (float& value : a[step].rows) value = -value;
  }
}

}  // namespace gpusim::sim::wgmma
