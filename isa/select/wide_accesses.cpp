#include "isa/select/wide_accesses.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "isa/ir/values.hpp"

namespace gpusim::isa {
namespace {

constexpr int kWidestBytes = 16;
constexpr int kMostZeros = std::countr_zero(unsigned{kWidestBytes});
// In instructions. Joining loads from further apart keeps too many registers live.
constexpr std::size_t kJoinDistance = 64;

// The low bits of each integer that are known to be zero. Starting from the best case lets a loop's pointer keep its
// alignment.
class KnownZeros {
 public:
  explicit KnownZeros(const Function& function) : zeros_(function, kMostZeros) {
    for (bool changed = true; std::exchange(changed, false);) {
      for_each_instruction(function, [&](const Instruction& instruction) {
        const int zeros = std::min(of_result(instruction), kMostZeros);
        for_each_written(instruction, [&](ValueId value) {
          changed |= zeros < std::exchange(zeros_[value], std::min(zeros, zeros_[value]));
        });
      });
    }
  }

  int of(const Operand& operand) const {
    if (operand.is_immediate()) return std::min(std::countr_zero(operand.bits), kMostZeros);
    return operand.is_value() ? zeros_[operand.value()] : 0;
  }

 private:
  int of_result(const Instruction& instruction) const {
    const SourceList& sources = instruction.sources;
    if (!instruction.guard.is_none() || (instruction.opcode != Opcode::Phi && !is_plain_integer(instruction))) return 0;
    int least = kMostZeros;
    switch (instruction.opcode) {
      case Opcode::ShiftLeft:
        return of(sources[0]) +
               (sources[1].is_immediate() ? static_cast<int>(std::min<std::uint64_t>(sources[1].bits, kMostZeros)) : 0);
      case Opcode::Mul: return of(sources[0]) + of(sources[1]);
      case Opcode::Mad: return std::min(of(sources[0]) + of(sources[1]), of(sources[2]));
      case Opcode::And: return std::max(of(sources[0]), of(sources[1]));
      case Opcode::Select: return std::min(of(sources[1]), of(sources[2]));
      case Opcode::Phi:
      case Opcode::Mov:
      case Opcode::Add:
      case Opcode::Sub:
      case Opcode::Or:
        for (const Operand& source : sources) least = std::min(least, of(source));
        return least;
      default: return 0;
    }
  }

  ValueMap<int> zeros_;
};

bool is_joinable(const Instruction& load) {
  return load.opcode == Opcode::Load && load.space == Space::Shared && !load.flags.any() && load.guard.is_none() &&
         load.results.size() == 1 && bits_of(load.type) >= 32 &&
         (load.sources[0].is_value() || load.sources[0].is_immediate());
}

// No load is joined across what may change shared memory, nor across the end of its block.
bool ends_run_of_loads(const Instruction& instruction) {
  const Effect effect = effect_of(instruction);
  if (effect == Effect::Pure || effect == Effect::CrossLane) return false;
  if (instruction.flags.has(Flag::Volatile)) return true;
  if (effect == Effect::Reads || effect == Effect::CrossLaneReads) return false;
  return instruction.opcode != Opcode::Store ||
         (instruction.space != Space::Global && instruction.space != Space::Local);
}

// The loads of one type from one base, by their byte offsets from it.
using Neighbours = std::map<std::int64_t, std::size_t>;

// Joins the loads that cover `bytes` from `offset` into the earliest of them. The others are left without results.
void join(std::vector<Instruction>& code, Neighbours& loads, std::int64_t offset, int bytes) {
  const int step = bytes_of(code[loads.at(offset)].type);
  std::vector<std::size_t> parts;
  for (int at = 0; at < bytes && loads.contains(offset + at); at += step) parts.push_back(loads[offset + at]);
  if (parts.size() < 2 || std::ssize(parts) * step != bytes) return;
  const auto [first, last] = std::ranges::minmax(parts);
  if (last - first > kJoinDistance) return;
  Instruction wide = code[parts[0]];
  wide.results.clear();
  for (const std::size_t part : parts) {
    wide.results.push_back(std::exchange(code[part].results, {})[0]);
    wide.results.back().joined = wide.results.size() > 1;
  }
  code[first] = std::move(wide);
  loads.erase(loads.find(offset), loads.lower_bound(offset + bytes));
}

void join_within(std::vector<Instruction>& code, const KnownZeros& zeros) {
  std::map<std::pair<ValueId, Type>, Neighbours> pending;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (is_joinable(code[at])) {
      const Operand& base = code[at].sources[0];
      const std::int64_t offset = code[at].offset + (base.is_value() ? 0 : static_cast<std::int64_t>(base.bits));
      pending[{base.is_value() ? base.value() : kNoValue, code[at].type}].emplace(offset, at);
    } else if (ends_run_of_loads(code[at])) {
      for (auto& [key, loads] : std::exchange(pending, {})) {
        const int alignment = key.first == kNoValue ? kWidestBytes : 1 << zeros.of(Operand::of(key.first, Width::Word));
        for (int bytes = alignment; bytes > 4; bytes /= 2) {
          for (const auto& [offset, position] : Neighbours(loads)) {
            if (offset % bytes == 0 && loads.contains(offset)) join(code, loads, offset, bytes);
          }
        }
      }
    }
  }
  std::erase_if(code, [](const Instruction& load) { return load.opcode == Opcode::Load && load.results.empty(); });
}

}  // namespace

void join_shared_loads(Function& function) {
  if (std::ranges::none_of(function.blocks,
                           [](const Block& block) { return std::ranges::any_of(block.instructions, is_joinable); }))
    return;
  const KnownZeros zeros(function);
  for (Block& block : function.blocks) join_within(block.instructions, zeros);
}

}  // namespace gpusim::isa
