#include "isa/front/amdgcn/lane_patterns.hpp"

#include <functional>

namespace gpusim::isa::amdgcn {
namespace {

constexpr std::uint32_t kRowLanes = 16, kRowBits = 4, kBankLanes = 4;

std::uint64_t lanes_where(const std::function<bool(std::uint32_t)>& holds) {
  std::uint64_t mask = 0;
  for (std::uint32_t lane = 0; lane < 64; ++lane) mask |= std::uint64_t{holds(lane)} << lane;
  return mask;
}

std::optional<LanePattern> take_table(Translation& in, std::string_view name, std::uint32_t bits) {
  const std::vector<std::uint32_t> fields = in.take_list(name);
  if (fields.empty()) return std::nullopt;
  if (fields.size() != 1U << bits) in.refuse();
  std::uint32_t table = 0;
  for (std::size_t index = 0; index < fields.size(); ++index) table |= fields[index] << index * bits;
  return LanePattern{lane_by_table(in, word(table), bits)};
}

std::optional<LanePattern> take_control(Translation& in) {
  const auto from_lane = [&](Opcode opcode, std::int64_t value) {
    return in.u32(opcode, {in.special(Special::WaveLane), word(value)});
  };
  const auto in_row = [&](Operand place) {
    return in.u32(Opcode::BitInsert, {place, in.special(Special::WaveLane), word(0), word(kRowBits)});
  };
  if (auto quads = take_table(in, "quad_perm", 2)) return quads;
  if (auto eights = take_table(in, "dpp8", 3)) return eights;
  if (const auto by = in.take_number("row_shl"))
    return {{from_lane(Opcode::Add, *by),
             lanes_where([&](std::uint32_t lane) { return lane % kRowLanes + *by < kRowLanes; })}};
  if (const auto by = in.take_number("row_shr"))
    return {{from_lane(Opcode::Sub, *by), lanes_where([&](std::uint32_t lane) { return lane % kRowLanes >= *by; })}};
  if (const auto by = in.take_number("row_ror")) return {{in_row(from_lane(Opcode::Sub, *by))}};
  if (in.take("wave_shl")) return {{from_lane(Opcode::Add, 1), ~0ULL >> 1}};
  if (in.take("wave_shr")) return {{from_lane(Opcode::Sub, 1), ~0ULL << 1}};
  if (in.take("wave_rol")) return {{from_lane(Opcode::Add, 1)}};
  if (in.take("wave_ror")) return {{from_lane(Opcode::Sub, 1)}};
  if (in.take("row_mirror")) return {{from_lane(Opcode::Xor, kRowLanes - 1)}};
  if (in.take("row_half_mirror")) return {{from_lane(Opcode::Xor, kRowLanes / 2 - 1)}};
  if (const auto bits = in.take_number("row_xmask")) return {{from_lane(Opcode::Xor, *bits)}};
  for (const char* name : {"row_newbcast", "row_share"}) {
    if (const auto place = in.take_number(name)) return {{in_row(word(*place))}};
  }
  const std::optional<std::int64_t> last = in.take_number("row_bcast");
  if (!last) return std::nullopt;
  // The last lane of a row, or of half the wave, goes to all of the next.
  if (*last != kRowLanes - 1 && *last != 2 * kRowLanes - 1) in.refuse();
  return {{in.u32(Opcode::Sub, {from_lane(Opcode::And, ~*last), word(1)}), ~0ULL << (*last + 1)}};
}

}  // namespace

std::optional<LanePattern> take_lane_pattern(Translation& in) {
  std::optional<LanePattern> pattern = take_control(in);
  if (!pattern) return pattern;
  const std::int64_t rows = in.take_number("row_mask").value_or(0xF), banks = in.take_number("bank_mask").value_or(0xF);
  pattern->enabled = lanes_where(
      [&](std::uint32_t lane) { return (rows >> lane / kRowLanes & banks >> lane % kRowLanes / kBankLanes & 1) != 0; });
  pattern->reads_inactive = in.take_number("fi").value_or(0) != 0;
  // Older assemblers spell the set bit bound_ctrl:0.
  pattern->reads_zero = in.take("bound_ctrl") || in.take("dpp8");
  return pattern;
}

Operand lane_by_table(Translation& in, Operand table, std::uint32_t bits) {
  const Operand lane = in.special(Special::WaveLane);
  const Operand place = in.u32(Opcode::Mul, {in.u32(Opcode::And, {lane, word((1U << bits) - 1)}), word(bits)});
  const Operand field =
      in.compute({Opcode::ShiftRight, table.width == Width::Pair ? Type::U64 : Type::U32}, {table, place});
  return in.u32(Opcode::BitInsert, {low(field), lane, word(0), word(bits)});
}

}  // namespace gpusim::isa::amdgcn
