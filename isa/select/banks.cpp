#include "isa/select/banks.hpp"

#include <algorithm>

#include "isa/analysis/uniformity.hpp"
#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/select/descriptors.hpp"

namespace gpusim::isa {
namespace {

bool is_basic_arithmetic(const Instruction& instruction) {
  if (instruction.opcode == Opcode::Mov || instruction.opcode == Opcode::Phi)
    return instruction.results[0].width != Width::Predicate;
  if (instruction.type != Type::None && !is_integer(instruction.type)) return false;
  if (instruction.opcode == Opcode::Convert) return is_integer(instruction.source_type) && !instruction.flags.any();
  return has_fact(instruction.opcode, Fact::BasicScalar);
}

bool is_full_arithmetic(const Instruction& instruction) {
  if (is_basic_arithmetic(instruction) || is_one_of(instruction.opcode, {Opcode::Mov, Opcode::Phi, Opcode::Select}))
    return true;
  if (instruction.type == Type::Pred) return true;
  return is_integer(instruction.type) && has_fact(instruction.opcode, Fact::FullScalar);
}

bool may_write_global(const Instruction& instruction) {
  const Effect effect = effect_of(instruction);
  return effect == Effect::Orders || ((effect == Effect::Writes || effect == Effect::Updates) &&
                                      instruction.space != Space::Shared && instruction.space != Space::Local);
}

class BankChooser {
 public:
  BankChooser(Function& function, const Target& target, const BankRules& rules)
      : function_(function),
        unit_(target.traits.scalar_unit),
        rules_(rules),
        loops_(function),
        uniformity_(rules.parts_lanes ? Uniformity{ValueMap<bool>(function, true), {}}
                                      : analyse_uniformity(function, loops_, target.wave_size, rules.uniformity)) {}

  void run() {
    for (const BlockId block : function_.blocks.ids())
      function_.blocks[block].diverges =
          rules_.parts_lanes ? function_.blocks[block].successors.size() == 2 : uniformity_.flow.diverges[block];
    if (unit_ != ScalarUnit::None && !rules_.parts_lanes) {
      propose_scalars();
      while (demote_scalars()) {
      }
      copy_out_of_loops();
      make_descriptors_scalar(function_, [&](const Instruction& instruction, BlockId block) {
        return function_.is_kernel && uniformity_.flow.waiting[block].empty() && instruction.guard.is_none() &&
               (is_wgmma(instruction.opcode) || is_basic_arithmetic(instruction));
      });
    }
    while (rules_.accumulates_in_agprs && spread_accumulators()) {
    }
  }

 private:
  Bank& bank_of(ValueId value) { return value_of(function_, value).bank; }

  // The scalar cache is not kept coherent, so it serves only what no earlier instruction can have written.
  void propose_scalars() {
    bool written = !function_.is_kernel;
    for (const BlockId block : Prefetched(function_.blocks)) {
      if (const Loop* loop = loops_.headed_by(block); loop != nullptr && loop->parent == nullptr) {
        for (const BlockId inner : loop->blocks())
          written |= std::ranges::any_of(function_.blocks[inner].instructions, may_write_global);
      }
      for (const Instruction& instruction : function_.blocks[block].instructions) {
        written |= may_write_global(instruction);
        if (instruction.results.empty() || uniformity_.varies[instruction.results[0].value()] ||
            !unit_runs(instruction, block, written))
          continue;
        for_each_written(instruction, [&](ValueId value) { bank_of(value) = Bank::Scalar; });
      }
    }
  }

  bool unit_runs(const Instruction& instruction, BlockId block, bool memory_written) const {
    if (!instruction.guard.is_none() || has_fact(instruction.opcode, Fact::Asynchronous)) return false;
    if (instruction.opcode == Opcode::ReadFirstLane) return true;
    if (unit_ == ScalarUnit::Basic)
      return function_.is_kernel && uniformity_.flow.waiting[block].empty() && is_basic_arithmetic(instruction);
    if (instruction.opcode != Opcode::Load) return is_full_arithmetic(instruction);
    if (bits_of(instruction.type) < 32 || instruction.flags.has(Flag::Volatile)) return false;
    if (instruction.space == Space::Global) return instruction.flags.has(Flag::ReadOnly) || !memory_written;
    return is_read_only(instruction.space);
  }

  bool demote_scalars() {
    bool changed = false;
    for_each_instruction(function_, [&](const Instruction& instruction) {
      if (instruction.results.empty() || bank_of(instruction.results[0].value()) != Bank::Scalar ||
          instruction.opcode == Opcode::ReadFirstLane)
        return;
      bool reads_lanes = false;
      for_each_read(instruction, [&](ValueId value) { reads_lanes |= bank_of(value) != Bank::Scalar; });
      if (reads_lanes) for_each_written(instruction, [&](ValueId value) { bank_of(value) = lane_bank(value); });
      changed |= reads_lanes;
    });
    return changed;
  }

  Bank lane_bank(ValueId value) const {
    return value_of(function_, value).width == Width::Predicate ? Bank::Predicate : Bank::Vector;
  }

  // Temporal divergence: a lane that leaves a loop early needs the scalar as it was in its own last iteration.
  void copy_out_of_loops() {
    const auto keeps_lanes = [&](const Loop& loop) { return uniformity_.flow.waiting[loop.header].empty(); };
    if (std::ranges::all_of(loops_.all(), keeps_lanes)) return;
    const ValueMap<Definition> definitions = find_definitions(function_);
    ValueMap<ValueId> copies(function_, kNoValue);
    for (const BlockId block : Prefetched(function_.blocks)) {
      for (Instruction& reader : function_.blocks[block].instructions) {
        for_each_input_in(function_, block, reader, [&](Operand& operand, BlockId where) {
          rename_values(operand, [&](ValueId value) {
            if (bank_of(value) != Bank::Scalar ||
                !leaves_divergent_loop(function_, loops_, uniformity_.flow, definitions[value].block, where))
              return value;
            if (copies[value] == kNoValue) copies[value] = clone_value(function_, value);
            bank_of(copies[value]) = lane_bank(value);
            return copies[value];
          });
        });
      }
    }
    for (const BlockId id : Prefetched(function_.blocks)) {
      Block& block = function_.blocks[id];
      std::vector<Instruction> due;
      edit_code(block.instructions, [&](Instruction& instruction, std::vector<Instruction>& ahead) {
        if (instruction.opcode != Opcode::Phi && !due.empty())
          std::ranges::move(std::exchange(due, {}), std::back_inserter(ahead));
        for_each_written(instruction, [&](ValueId value) {
          if (copies[value] != kNoValue)
            due.push_back(
                make_copy(operand_of(function_, copies[value]), operand_of(function_, value), instruction.location));
        });
        return true;
      });
    }
  }

  bool spread_accumulators() {
    bool changed = false;
    for_each_instruction(function_, [&](const Instruction& instruction) {
      bool accumulates = is_matrix_product(instruction.opcode) && !is_wgmma(instruction.opcode);
      if (instruction.opcode == Opcode::Phi)
        for_each_read(instruction, [&](ValueId value) { accumulates |= bank_of(value) == Bank::Accumulator; });
      if (accumulates)
        for_each_written(instruction, [&](ValueId value) {
          changed |= std::exchange(bank_of(value), Bank::Accumulator) != Bank::Accumulator;
        });
    });
    return changed;
  }

  Function& function_;
  ScalarUnit unit_;
  const BankRules& rules_;
  const Loops loops_;
  Uniformity uniformity_;
};

}  // namespace

void choose_banks(Function& function, const Target& target, const BankRules& rules) {
  BankChooser(function, target, rules).run();
}

}  // namespace gpusim::isa
