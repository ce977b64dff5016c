#include "isa/ir/async_operands.hpp"

#include <fmt/format.h>

#include <bit>

#include "isa/ir/tensor_map.hpp"

namespace gpusim::isa {
namespace {

using Problem = std::optional<std::string>;

constexpr std::uint32_t kMostAsyncStoreBytes = 16;

Problem check_coordinates(const Instruction& copy, std::size_t first) {
  const std::size_t count = copy.sources.size() - first;
  const std::string_view name = name_of(copy.opcode);
  if (!copy.flags.has(Flag::Im2col)) {
    if (count <= kMostTensorAxes) return std::nullopt;
    return fmt::format("'{}' takes 1 to {} coordinates, not {}", name, kMostTensorAxes, count);
  }
  const bool has_offsets = copy.opcode != Opcode::TensorStore;
  const std::size_t rank = has_offsets ? count / 2 + 1 : count;
  if (rank >= 3 && rank <= kMostTensorAxes && (!has_offsets || count % 2 == 0)) return std::nullopt;
  return fmt::format("'{}.im2col' takes 3 to {} coordinates{}", name, kMostTensorAxes,
                     has_offsets ? ", and then two offsets fewer than that" : "");
}

// As the PTX manual lists them for cp.reduce.async.bulk and red.async.
bool reduces(Mode mode, Type type, bool is_global) {
  const bool is_word = is_integer(type) && bits_of(type) == 32, is_pair = is_integer(type) && bits_of(type) == 64;
  const bool is_half = type == Type::F16 || type == Type::BF16;
  switch (mode) {
    case Mode::Add: return is_word || is_pair || (is_global && (is_half || type == Type::F32 || type == Type::F64));
    case Mode::Min:
    case Mode::Max: return is_word || (is_global && (is_pair || is_half));
    case Mode::Inc:
    case Mode::Dec: return type == Type::U32;
    default: return is_word || (is_global && is_pair);
  }
}

Problem check_reduction(const Instruction& copy) {
  if (copy.mode == Mode::None || reduces(copy.mode, copy.type, copy.opcode == Opcode::BulkStore)) return std::nullopt;
  const std::string_view name = name_of(copy.opcode), mode = name_of(copy.mode);
  if (copy.type == Type::None) return fmt::format("'{0}.{1}' needs a type, as in {0}.{1}.u32", name, mode);
  return fmt::format("'{}.{}' does not work on {}", name, mode, name_of(copy.type));
}

Problem check_async_store(const Instruction& store) {
  const std::size_t elements = store.sources.size() - 2;
  if (store.mode != Mode::None && elements != 1) return "a reduction by 'store_async' takes one value";
  if (bits_of(store.type) < 32 || !std::has_single_bit(elements) ||
      elements * bytes_of(store.type) > kMostAsyncStoreBytes)
    return "'store_async' writes 4, 8 or 16 bytes, in elements of 32 or 64 bits";
  return check_reduction(store);
}

}  // namespace

Problem check_async_operands(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::TensorLoad: return check_coordinates(instruction, 4);
    case Opcode::TensorStore: return check_coordinates(instruction, 2);
    case Opcode::TensorPrefetch: return check_coordinates(instruction, 1);
    case Opcode::BulkStore:
    case Opcode::BulkSend: return check_reduction(instruction);
    case Opcode::StoreAsync: return check_async_store(instruction);
    case Opcode::BulkWait:
    case Opcode::WgmmaWait:
      if (instruction.sources[0].is_immediate()) return std::nullopt;
      return fmt::format("'{}' takes a constant number of groups", name_of(instruction.opcode));
    default: return std::nullopt;
  }
}

std::optional<Fact> unit_needed_by(const Instruction& instruction) {
  for (const Fact unit : {Fact::Warpgroups, Fact::CopyEngine, Fact::Clusters}) {
    if (has_fact(instruction.opcode, unit)) return unit;
  }
  const bool counts_bytes =
      is_one_of(instruction.opcode, {Opcode::MbarrierArrive, Opcode::CopyArrive}) && instruction.sources.size() > 2;
  return counts_bytes ? std::optional(Fact::CopyEngine) : std::nullopt;
}

}  // namespace gpusim::isa
