// Every copy is done at once. The timing model delays it, and the flight checks keep waves from seeing it early.
#include "sim/exec/ops/bulk_copy.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "isa/ir/async_operands.hpp"
#include "sim/exec/flight_checks.hpp"
#include "sim/exec/mbarriers.hpp"
#include "sim/exec/ops/atomic.hpp"
#include "sim/exec/small_floats.hpp"
#include "sim/exec/swizzle.hpp"
#include "sim/exec/tensor_box.hpp"

namespace gpusim::sim {
namespace {

using isa::Mode;
using isa::Opcode;
using isa::Space;
using isa::Type;

constexpr std::uint32_t kBoxAlignment = 128;
// More than any GPU's shared memory, so that a wild map is refused before its rows are listed.
constexpr std::uint64_t kMostBoxBytes = isa::kSharedOffsetMask;
// What stands for elements outside a tensor that is filled with NaN, in every 16 bits [probe].
constexpr std::uint16_t kNanFill = 0x7FF7;

// Copies, or with a mode combines element by element.
void deposit(const isa::Operation& operation, bool flushes, std::uint8_t* to, const std::uint8_t* from,
             std::uint32_t bytes) {
  if (operation.mode == Mode::None) {
    std::memmove(to, from, bytes);
    return;
  }
  const std::uint32_t size = bytes_of(operation.type);
  for (std::uint32_t at = 0; at < bytes; at += size) {
    Pair old = 0, value = 0;
    std::memcpy(&old, to + at, size);
    std::memcpy(&value, from + at, size);
    // A sum of doubles passes a NaN on as it is [probe].
    const auto passes_on = [&](Pair bits) {
      return operation.type == Type::F64 && std::isnan(std::bit_cast<double>(bits));
    };
    value = passes_on(value) ? value : passes_on(old) ? old : updated(operation, flushes, old, value, 0);
    std::memcpy(to + at, &value, size);
  }
}

// A row as it lands in shared memory, with its edges filled and tf32 rounded.
void stage_row(const TensorMap& map, const BoxRow& row, const std::uint8_t* inside, std::span<std::uint8_t> staged) {
  const std::uint16_t fill = map.fills_with_nan ? kNanFill : 0;
  for (std::size_t at = 0; at < staged.size(); at += sizeof fill) std::memcpy(&staged[at], &fill, sizeof fill);
  std::copy_n(inside, row.bytes, &staged[row.skipped]);
  for (std::size_t at = row.skipped; map.element == Type::TF32 && at < row.skipped + row.bytes; at += kWordBytes) {
    float value = 0;
    std::memcpy(&value, &staged[at], sizeof value);
    const Word rounded = TensorFloat::encode(double{value}) << kTensorShift;
    std::memcpy(&staged[at], &rounded, sizeof rounded);
  }
}

// The copy that one lane starts.
class LaneCopy {
 public:
  LaneCopy(const Op& op, Wave& wave, int lane) : op_(op), wave_(wave), lane_(lane), effects_(wave.block->effects) {
    ++effects_.copies;
  }

  void load() {
    const Word bytes = size(2);
    const std::uint8_t* from = global(aligned(wave_.pair(op_.sources[1], lane_)), bytes, false);
    fill_each(own_address(), bytes, kChunkBytes, input(3), input_or_zero(4), bytes,
              [&](const SharedBytes& to) { std::copy_n(from, bytes, to.host); });
  }

  void store() {
    const Word bytes = size(2);
    const std::uint8_t* from = read_own(bytes, kChunkBytes).host;
    if (bytes > 0)
      deposit(op_.operation, false, global(aligned(wave_.pair(op_.sources[1], lane_)), bytes, true), from, bytes);
  }

  // Its source is not watched, since only the other block can tell when it has been read.
  void send() {
    const Word bytes = size(1);
    const SharedBytes from = own_source(bytes, kChunkBytes);
    fill_each(input(0), bytes, kChunkBytes, input(2), 0, bytes,
              [&](const SharedBytes& to) { deposit(op_.operation, false, to.host, from.host, bytes); });
  }

  void prefetch() { note_if_mapped({wave_.pair(op_.sources[0], lane_), size(2)}); }

  void load_box() {
    const TensorMap map = map_at(wave_.pair(op_.sources[1], lane_));
    const BoxShape shape = box_shape(map);
    const std::span<const BoxRow> rows = rows_of(map, op_.inputs.subspan(4), true);
    thread_local std::vector<const std::uint8_t*> insides;
    insides.clear();
    for (const BoxRow& row : rows) insides.push_back(global(row.address, row.bytes, false));
    const auto count = static_cast<Word>(rows.size());
    fill_each(own_address(), count * shape.pitch, kBoxAlignment, input(2), input(3), count * shape.row_bytes,
              [&](const SharedBytes& to) {
                std::array<std::uint8_t, kWidestRow> staged;
                for (Word index = 0; index < count; ++index) {
                  const std::uint8_t* from = insides[index];
                  if (rows[index].bytes < shape.row_bytes || map.element == Type::TF32) {
                    stage_row(map, rows[index], from, std::span(staged).first(shape.row_bytes));
                    from = staged.data();
                  }
                  for (Word at = 0; at < shape.row_bytes; at += kChunkBytes)
                    std::memcpy(chunk_at(to, index * shape.pitch + at, map), from + at, kChunkBytes);
                }
              });
  }

  void store_box() {
    const TensorMap map = map_at(wave_.pair(op_.sources[1], lane_));
    const BoxShape shape = box_shape(map);
    const std::span<const BoxRow> rows = rows_of(map, op_.inputs.subspan(2), false);
    const SharedBytes from = read_own(static_cast<Word>(rows.size()) * shape.pitch, kBoxAlignment);
    isa::Operation operation = op_.operation;
    operation.type = map.element == Type::TF32 ? Type::F32 : map.element;
    std::array<std::uint8_t, kWidestRow> staged;
    for (Word index = 0; index < rows.size(); ++index) {
      BoxRow row = rows[index];
      if (row.bytes == 0) continue;
      if (row.bytes % kChunkBytes != 0) row.bytes = with_whole_chunks(row);
      for (Word at = 0; at < shape.row_bytes; at += kChunkBytes)
        std::memcpy(&staged[at], chunk_at(from, index * shape.pitch + at, map), kChunkBytes);
      deposit(operation, map.flushes, global(row.address, row.bytes, true), &staged[row.skipped], row.bytes);
    }
  }

  void prefetch_box() {
    for (const BoxRow& row : rows_of(map_at(wave_.pair(op_.sources[0], lane_)), op_.inputs.subspan(2), true))
      note_if_mapped({row.address, row.bytes});
  }

 private:
  static constexpr std::size_t kWidestRow = 256 * sizeof(Pair);

  [[noreturn]] void refuse(const std::string& what) const { fault(wave_, lane_, what); }
  // A word of the sources behind the shared address, if there is one.
  Word input(std::size_t index) const { return wave_.word(op_.inputs[index], lane_); }
  Word input_or_zero(std::size_t index) const { return index < op_.inputs.size() ? input(index) : 0; }
  Word own_address() const { return static_cast<Word>(lane_address(op_, wave_, Space::Shared, lane_)); }

  Word size(std::size_t index) const {
    if (input(index) % kChunkBytes != 0)
      refuse(fmt::format("copies {} bytes in bulk, which is not a multiple of 16", input(index)));
    return input(index);
  }
  Pair aligned(Pair address) const {
    if (address % kChunkBytes != 0) memory_fault(op_, wave_, lane_, Space::Global, address, kChunkBytes);
    return address;
  }

  static std::uint8_t* chunk_at(const SharedBytes& box, Word at, const TensorMap& map) {
    return box.host + (std::ptrdiff_t{swizzled(box.offset + at, map.swizzle_bytes)} - box.offset);
  }

  void note(GlobalRange range) {
    std::vector<GlobalRange>& ranges = effects_.ranges;
    if (ranges.empty() || ranges.back().address + ranges.back().bytes != range.address) return ranges.push_back(range);
    ranges.back().bytes += range.bytes;
  }

  // An H100 clips a store by whole chunks, and so may write the padding behind a row [probe].
  Word with_whole_chunks(const BoxRow& row) const {
    const Buffer* buffer = wave_.block->execution().memory().find(row.address);
    if (buffer == nullptr || !buffer->holds(row.address, row.bytes)) return row.bytes;
    return static_cast<Word>(
        std::min<Pair>(round_up(row.bytes, kChunkBytes), buffer->address() + buffer->bytes() - row.address));
  }

  // A prefetch never faults.
  void note_if_mapped(GlobalRange range) {
    const Buffer* buffer = wave_.block->execution().memory().find(range.address);
    if (range.bytes > 0 && buffer != nullptr && buffer->holds(range.address, range.bytes)) note(range);
  }

  std::uint8_t* global(Pair address, Word bytes, bool writes) {
    if (bytes == 0) return nullptr;
    if (buffer_ == nullptr || !buffer_->holds(address, bytes))
      buffer_ = wave_.block->execution().memory().find(address);
    if (buffer_ == nullptr || !buffer_->holds(address, bytes)) {
      refuse(fmt::format(
          "copies {} bytes {} global address {:#x}, {}", bytes, writes ? "to" : "from", address,
          why_outside(
              wave_, Space::Global,
              buffer_ != nullptr && buffer_->holds(address, 1) ? buffer_->address() + buffer_->bytes() : address)));
    }
    note({address, bytes});
    std::uint8_t* host = (writes ? wave_.block->execution().pages_to_write(*buffer_) : buffer_->pages_to_read())
                             .range(address - buffer_->address(), bytes)
                             .data();
    __builtin_prefetch(host);
    __builtin_prefetch(host + bytes - 1);
    return host;
  }

  SharedBytes own_source(Word bytes, Word alignment) {
    const SharedBytes from = shared_bytes_at(op_, wave_, lane_, own_address(), bytes, alignment, "a source");
    if (from.block != wave_.block) refuse("copies from the shared memory of another block");
    require_settled(wave_, lane_, {*from.block, from.offset, from.offset + bytes, false});
    return from;
  }

  SharedBytes read_own(Word bytes, Word alignment) {
    const SharedBytes from = own_source(bytes, alignment);
    from.block->copies.add({from.offset, from.offset + bytes, wave_.pc - 1, false, wave_.index});
    effects_.shared_bytes += bytes;
    return from;
  }

  // Calls `write(SharedBytes)` for the block that `address` names, or for each of those in a multicast's mask.
  template <class Write>
  void fill_each(Word address, Word span, Word alignment, Word mbarrier_address, Word mask, Word bytes,
                 const Write& write) {
    const auto fill = [&](Word at, Word onto) {
      const SharedBytes to = shared_bytes_at(op_, wave_, lane_, at, span, alignment, "a destination");
      const SharedBytes mbarrier = mbarrier_at(op_, wave_, lane_, onto);
      if (mbarrier.block != to.block) refuse("copies to one block onto the mbarrier of another");
      require_settled(wave_, lane_, {*to.block, to.offset, to.offset + span, true, mbarrier.offset});
      write(to);
      to.block->copies.add({to.offset, to.offset + span, wave_.pc - 1, true, mbarrier.offset});
      update_mbarrier(wave_, lane_, mbarrier, {.bytes = -static_cast<std::int32_t>(bytes)});
    };
    effects_.shared_bytes += bytes;
    if (mask == 0) return fill(address, mbarrier_address);
    const ThreadBlock& own = *wave_.block;
    for_each_lane(mask, [&](int rank) { fill(own.address_in(rank, address), own.address_in(rank, mbarrier_address)); });
  }

  TensorMap map_at(Pair address) const {
    const Location at = locate(Space::Generic, address);
    if (at.space == Space::Shared || at.space == Space::Local) {
      refuse(fmt::format(
          "names a tensor map in {} memory; it must be a __grid_constant__ parameter, or in constant or global memory",
          name_of(at.space)));
    }
    const Region region = region_at(Op(), wave_, at);
    if (!region.holds(at.address, isa::kTensorMapBytes))
      refuse(fmt::format("names a tensor map at {} address {:#x}, {}", name_of(at.space), at.address,
                         why_outside(wave_, at.space, at.address)));
    if (at.space == Space::Global && at.address % isa::kTensorMapAlignment != 0)
      refuse(fmt::format("names a tensor map at global address {:#x}, which is misaligned (not a multiple of {})",
                         at.address, isa::kTensorMapAlignment));
    if (region.pages != nullptr) region.pages->range(at.address - region.first, isa::kTensorMapBytes);
    TensorMapWords words;
    std::memcpy(words.data(), region.host + (at.address - region.first), sizeof words);
    if (words == TensorMapWords{})
      refuse("names a tensor map that is all zeros; give its argument a `tensor_map` in the launch file");
    const TensorMap map = decode_tensor_map(words);
    if (const std::optional<std::string> problem = check_tensor_map(map))
      refuse("names a tensor map that is not valid: " + *problem);
    if (const BoxShape shape = box_shape(map); shape.rows * shape.pitch > kMostBoxBytes)
      refuse(fmt::format("copies a box of {} bytes, which no shared memory holds", shape.rows * shape.pitch));
    return map;
  }

  // Valid until the thread's next copy.
  std::span<const BoxRow> rows_of(const TensorMap& map, std::span<const RowRef> operands, bool reads) {
    const bool is_im2col = op_.operation.flags.has(isa::Flag::Im2col);
    if (is_im2col != map.im2col.has_value())
      refuse(is_im2col ? "makes an im2col copy with a tiled tensor map"
                       : "makes a tiled copy with an im2col tensor map");
    const std::size_t rank = is_im2col && reads ? operands.size() / 2 + 1 : operands.size();
    if (std::cmp_not_equal(rank, map.rank))
      refuse(fmt::format("gives {} coordinates for a tensor map of {} axes", rank, map.rank));
    BoxPlace place;
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const auto value = static_cast<std::int32_t>(wave_.word(operands[index], lane_));
      if (index < rank) place.coordinates[index] = value;
      if (index >= rank && index - rank < place.offsets.size()) place.offsets[index - rank] = value & 0xFFFF;
    }
    if (map.interleave_bytes == 0 && std::int64_t{place.coordinates[0]} * bytes_of(map.element) % kChunkBytes != 0)
      refuse(fmt::format("starts a box at element {} of its rows, which is not a multiple of 16 bytes",
                         place.coordinates[0]));
    if (!reads && !is_im2col && std::ranges::min(place.coordinates) < 0)
      refuse("stores a box at a negative coordinate; only loads may start outside");
    thread_local std::vector<BoxRow> rows;
    list_box_rows(map, place, rows);
    effects_.rows += static_cast<Word>(rows.size());
    return rows;
  }

  const Op& op_;
  Wave& wave_;
  int lane_;
  AsyncEffects& effects_;
  Buffer* buffer_ = nullptr;  // of the last row
};

template <void (LaneCopy::*Copy)()>
Step start_copies(const Op& op, Wave& wave, LaneMask lanes) {
  wave.block->effects.clear();
  if (op.operation.flags.has(isa::Flag::Once)) lanes &= -lanes;
  for_each_lane(lanes, [&](int lane) { (LaneCopy(op, wave, lane).*Copy)(); });
  return Step::Async;
}

Step close_copy_group(const Op&, Wave& wave, LaneMask lanes) {
  if (lanes != 0) wave.block->copies.commit(wave.index);
  return Step::Plain;
}

Step wait_for_copies(const Op& op, Wave& wave, LaneMask lanes) {
  if (lanes != 0) wave.block->copies.wait(wave.index, wave.word(op.sources[0], first_lane(lanes)));
  return Step::Plain;
}

}  // namespace

Handler bulk_copy_handler(const isa::Instruction& instruction, HostSimd) {
  switch (instruction.opcode) {
    case Opcode::BulkLoad: return start_copies<&LaneCopy::load>;
    case Opcode::BulkStore: return check_async_operands(instruction) ? nullptr : start_copies<&LaneCopy::store>;
    case Opcode::BulkSend: return check_async_operands(instruction) ? nullptr : start_copies<&LaneCopy::send>;
    case Opcode::BulkPrefetch: return start_copies<&LaneCopy::prefetch>;
    case Opcode::TensorLoad: return start_copies<&LaneCopy::load_box>;
    case Opcode::TensorStore: return start_copies<&LaneCopy::store_box>;
    case Opcode::TensorPrefetch: return start_copies<&LaneCopy::prefetch_box>;
    case Opcode::BulkCommit: return close_copy_group;
    case Opcode::BulkWait: return wait_for_copies;
    default: return nullptr;
  }
}

}  // namespace gpusim::sim
