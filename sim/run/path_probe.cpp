#include "sim/run/path_probe.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <span>
#include <unordered_map>
#include <vector>

#include "isa/ir/imported.hpp"

namespace gpusim::sim {
namespace {

using isa::Opcode;

// How a value varies from block to block, from the least to the most. Stepped is linear but for rounding.
// Convex is the greater of two linear values, by which LLVM checks two bounds at once.
enum class Variation : std::uint8_t { None, Linear, Stepped, Monotone, Convex, ByIndex, ByData };

// For one row of registers: by Variation, the lanes in which it is at least that.
using RowVariation = std::array<LaneMask, 7>;

// For arithmetic that does not wrap, of which one source at least varies and none is more than Convex.
Variation variation_of_arithmetic(const isa::Operation& operation, std::span<const Variation> sources) {
  const Variation most = std::ranges::max(sources);
  const bool is_alone = std::ranges::count(sources, Variation::None) + 1 == std::ssize(sources);
  const Variation summed = most == Variation::Linear || is_alone ? most : Variation::ByIndex;
  const Variation rounded = std::max(most, Variation::Stepped);
  const bool only_first = is_alone && sources[0] != Variation::None;
  if (isa::is_float(operation.type) || isa::is_float(operation.source_type) || operation.flags.any())
    return Variation::ByIndex;
  if (most == Variation::Convex && !is_one_of(operation.opcode, {Opcode::Mov, Opcode::Compare}))
    return Variation::ByIndex;
  if (operation.opcode == Opcode::Max && most == Variation::Linear && !is_alone) return Variation::Convex;
  switch (operation.opcode) {
    case Opcode::Mov:
    case Opcode::Pack:
    case Opcode::Unpack:
    case Opcode::ReadFirstLane:
    case Opcode::ReadLane:
    case Opcode::WriteLane:
    case Opcode::Add:
    case Opcode::Add3:
    case Opcode::AddCarry:
    case Opcode::Sub:
    case Opcode::SubBorrow:
    case Opcode::Neg: return summed;
    case Opcode::Convert: return isa::bits_of(operation.type) < 32 ? Variation::ByIndex : summed;
    case Opcode::Select: return sources[0] == Variation::None ? most : Variation::ByIndex;
    case Opcode::Mul:
    case Opcode::Mad:
    case Opcode::MadWide: return std::min(sources[0], sources[1]) == Variation::None ? summed : Variation::ByIndex;
    case Opcode::ShiftLeft: return only_first ? most : Variation::ByIndex;
    case Opcode::ShiftRight:
    case Opcode::Div: return only_first ? rounded : Variation::ByIndex;
    case Opcode::MulHigh: return is_alone ? rounded : Variation::ByIndex;
    case Opcode::Min:
    case Opcode::Max: return is_alone ? Variation::Monotone : Variation::ByIndex;
    // Its outcome is recorded, and so is the same wherever the probe's conclusion is used.
    case Opcode::Compare: return summed == Variation::ByIndex ? summed : Variation::None;
    default: return Variation::ByIndex;
  }
}

Variation variation_of_special(isa::Special special) {
  using enum isa::Special;
  if (special == BlockX || special == BlockY || special == BlockZ) return Variation::Linear;
  return special == Sm || special == Clock ? Variation::ByData : Variation::None;
}

bool steers(Opcode opcode) {
  return is_barrier(opcode) ||
         is_one_of(opcode, {Opcode::Branch, Opcode::JumpTo, Opcode::Park, Opcode::SetExec, Opcode::Exit, Opcode::Leave,
                            Opcode::SyncLanes, Opcode::SyncGroups, Opcode::BeginCollective});
}

class PathProbe {
 public:
  explicit PathProbe(Execution& execution) : code_(execution.code()), block_(execution) {
    rows_.assign(execution.waves_per_block(), std::vector<RowVariation>(code_.rows_per_warp + code_.rows_per_wave));
  }

  std::optional<BlockPath> run(std::uint64_t block, std::uint64_t most_instructions,
                               const std::function<void()>& poll) && {
    constexpr int kQuantum = 4096;
    block_.start(block_number_ = block);
    while (!block_.finished() && is_regular_ && path_.instructions < most_instructions) {
      for (Wave& wave : block_.waves()) {
        if (!takes_turn(wave)) continue;
        for (int count = 0; count < kQuantum && wave.state == WaveState::Running && is_regular_; ++count) execute(wave);
      }
      poll();
    }
    return block_.finished() && is_regular_ ? std::optional(path_) : std::nullopt;
  }

 private:
  RowVariation& row_of(const Wave& wave, RowRef ref) {
    return rows_[wave.index][ref.offset / kWarpLanes + (ref.area == Area::PerWave ? code_.rows_per_warp : 0)];
  }

  Variation read(const Wave& wave, RowRef ref, LaneMask lanes) {
    if (ref.area == Area::Constants) return Variation::None;
    if (ref.area == Area::PerWave) lanes = ~LaneMask{0};
    const RowVariation& row = row_of(wave, ref);
    return static_cast<Variation>(
        std::count_if(row.begin() + 1, row.end(), [&](LaneMask at_least) { return (at_least & lanes) != 0; }));
  }

  void write(const Wave& wave, RowRef ref, LaneMask lanes, Variation variation) {
    if (ref.area == Area::PerWave) lanes = ~LaneMask{0};
    RowVariation& row = row_of(wave, ref);
    for (std::size_t level = 1; level < row.size(); ++level)
      row[level] = level <= static_cast<std::size_t>(variation) ? row[level] | lanes : row[level] & ~lanes;
  }

  void execute(Wave& wave) {
    const std::uint32_t pc = wave.pc;
    const Op& op = wave.ops[pc];
    const isa::Instruction& instruction = code_.instruction(pc);
    const Variation guard = instruction.guard.is_none() ? Variation::None : read(wave, op.guard, wave.exec);
    const LaneMask lanes =
        instruction.guard.is_none() || guard != Variation::None ? wave.exec : lanes_where(wave, op.guard);
    // Arithmetic takes as long whatever its guard is.
    is_regular_ &= guard == Variation::None || effect_of(instruction) == isa::Effect::Pure;
    const Step taken = step(wave);
    const bool accesses = taken == Step::Memory;
    if (taken == Step::Async && has_fact(instruction.opcode, isa::Fact::CopyEngine)) {
      // Boxes at the tensor's edges are clipped.
      for (const GlobalRange& range : block_.effects.ranges) boost::hash_combine(path_.outcomes, range.bytes);
    }
    if (accesses) record_distances(pc, block_.access);
    reads_constants_ = accesses && isa::is_read_only(block_.access.space);
    ++path_.instructions;
    if (lanes == 0 && !instruction.guard.is_none()) return;
    const Variation least = guard == Variation::None ? guard : std::max(guard, Variation::ByIndex);
    if (op.steps.empty()) return follow(wave, op, instruction, lanes, least);
    for (std::size_t index = 0; index < op.steps.size(); ++index)
      follow(wave, op.steps[index], instruction.imported->steps[index], lanes, least);
  }

  void follow(const Wave& wave, const Op& op, const isa::Instruction& instruction, LaneMask lanes, Variation least) {
    const Opcode opcode = instruction.opcode;
    if (!instruction.guard.is_none() && effect_of(instruction) != isa::Effect::Pure)
      is_regular_ &= read(wave, op.guard, lanes) == Variation::None;
    if (opcode == Opcode::ReadLane || opcode == Opcode::WriteLane)
      lanes = LaneMask{1} << wave.word(op.sources[1], 0) % (wave.warps * kWarpLanes);
    std::array<Variation, 4> own{};
    const std::span<Variation> sources(own.data(), std::min(own.size(), instruction.sources.size()));
    Variation most = least;
    for (std::size_t index = 0; index < sources.size(); ++index) {
      const isa::Operand& source = instruction.sources[index];
      sources[index] = source.kind == isa::OperandKind::Special ? variation_of_special(source.special())
                                                                : read(wave, op.sources[index], lanes);
      if (source.words() == 2) sources[index] = std::max(sources[index], read(wave, op.sources[index].next(), lanes));
      most = std::max(most, sources[index]);
    }
    for (const RowRef input : op.inputs) most = std::max(most, read(wave, input, lanes));
    if (opcode == Opcode::WriteIndexed) {
      for (const RowRef kept : op.outputs) most = std::max(most, read(wave, kept, lanes));
    }
    if (steers(opcode)) is_regular_ &= most == Variation::None;
    if (opcode == Opcode::Call) is_regular_ &= sources[0] == Variation::None;
    // The carry into an address's high word is not linear, but follows from the low one.
    const auto is_even = [&](std::size_t index) {
      return sources[index] != Variation::ByData && read(wave, op.sources[index], lanes) <= Variation::Stepped;
    };
    if (has_address(opcode)) is_regular_ &= is_even(0);
    if (opcode == Opcode::CopyAsync) is_regular_ &= is_even(1) && most != Variation::ByData;
    if (has_fact(opcode, isa::Fact::CopyEngine)) is_regular_ &= most != Variation::ByData;
    if (opcode == Opcode::Texture) is_regular_ &= most <= Variation::Stepped;
    if (opcode == Opcode::Call || opcode == Opcode::Return) return;

    const Variation low_addend = opcode == Opcode::MadWide ? read(wave, op.sources[2], lanes) : most;
    Variation result = most;
    if (gives_data(instruction, most)) {
      result = Variation::ByData;
    } else if (most != Variation::None && most <= Variation::Convex) {
      result = variation_of_arithmetic(instruction, sources);
      if (opcode == Opcode::Compare && result == Variation::None) record_outcomes(wave, op, lanes, sources);
    }
    for (const RowRef output : op.outputs) write(wave, output, lanes, result);
    // LLVM takes the low word of a wide product as a narrow one, and leaves anything in the addend's high word.
    if (opcode == Opcode::MadWide && result > Variation::Monotone && least == Variation::None) {
      sources[2] = low_addend;
      const Variation narrow = std::ranges::max(sources);
      if (narrow == Variation::Linear) write(wave, op.results[0], lanes, variation_of_arithmetic(instruction, sources));
    }
    // A carry is not a sum.
    if (is_one_of(opcode, {Opcode::AddCarry, Opcode::SubBorrow}) && result != Variation::None)
      write(wave, op.results[1], lanes, std::max(result, Variation::ByIndex));
  }

  bool gives_data(const isa::Instruction& instruction, Variation sources) const {
    const isa::Effect effect = effect_of(instruction);
    // A loop may repeat a wait, but goes on in the same way however long that takes.
    if (is_one_of(instruction.opcode, {Opcode::MbarrierArrive, Opcode::MbarrierWait}))
      return sources != Variation::None;
    if (instruction.opcode == Opcode::Load && reads_constants_) return sources != Variation::None;
    return instruction.opcode == Opcode::Reload ||
           (effect != isa::Effect::Pure && effect != isa::Effect::CrossLane && effect != isa::Effect::Machine);
  }

  // Less, equal or greater, since two blocks that both differ from a value may lie on either side of it.
  // A convex value is greatest at a corner, but may be least anywhere: a block in which it is not less stands alone.
  void record_outcomes(const Wave& wave, const Op& op, LaneMask lanes, std::span<const Variation> sources) {
    const bool is_wide = isa::bits_of(op.operation.type) == 64;
    const std::uint64_t sign = isa::is_signed(op.operation.type) ? std::uint64_t{1} << (is_wide ? 63 : 31) : 0;
    for_each_lane(lanes, [&](int lane) {
      const auto value = [&](int index) {
        return (is_wide ? wave.pair(op.sources[index], lane) : wave.word(op.sources[index], lane)) ^ sign;
      };
      boost::hash_combine(path_.outcomes,
                          static_cast<int>(value(0) < value(1)) - static_cast<int>(value(0) > value(1)));
      for (const int index : {0, 1}) {
        if (sources[index] == Variation::Convex && value(index) >= value(1 - index))
          boost::hash_combine(path_.outcomes, block_number_);
      }
    });
  }

  // Where the lanes, waves and turns of one instruction lie as far apart in two blocks, they coalesce alike.
  void record_distances(std::uint32_t pc, const MemoryAccess& access) {
    const std::uint64_t origin =
        first_addresses_.try_emplace(pc, access.address_of(first_lane(access.lanes))).first->second;
    for_each_lane(access.lanes,
                  [&](int lane) { boost::hash_combine(path_.outcomes, access.address_of(lane) - origin); });
  }

  const Code& code_;
  ThreadBlock block_;
  std::vector<std::vector<RowVariation>> rows_;                       // by wave
  std::unordered_map<std::uint32_t, std::uint64_t> first_addresses_;  // by pc
  std::uint64_t block_number_ = 0;
  BlockPath path_;
  bool is_regular_ = true;
  bool reads_constants_ = false;  // the instruction that has just run
};

}  // namespace

std::optional<BlockPath> probe_path(Execution& execution, std::uint64_t block, std::uint64_t most_instructions,
                                    const std::function<void()>& poll) {
  return PathProbe(execution).run(block, most_instructions, poll);
}

}  // namespace gpusim::sim
