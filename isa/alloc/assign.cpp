// Walks the function, tracking which value each register holds. Where the plan has a gap, values are moved to other
// registers, which splits their live ranges; parallel copies on the edges then make all predecessors of a block agree.
#include "isa/alloc/assign.hpp"

#include <algorithm>

#include "isa/alloc/arrange.hpp"
#include "isa/alloc/parallel_copy.hpp"
#include "isa/analysis/liveness.hpp"
#include "isa/ir/edit_code.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/support/error.hpp"

namespace gpusim::isa {
namespace {

class Assigner {
 public:
  Assigner(Function& function, const Stage& stage, BankAnalyses& analyses)
      : function_(function),
        stage_(stage),
        tracked_(in_bank(function, stage.bank)),
        liveness_(analyses.liveness()),
        lifetimes_(analyses.lifetimes()),
        pressure_(analyses.pressure()),
        peak_(peak_of(pressure_)),
        plan_(plan_registers(function, stage, analyses, peak_)),
        file_(std::min(stage.limit, std::max(peak_, static_cast<int>(plan_.timeline.used()))), kNoValue),
        register_of_(function, kNoRegister),
        at_entry_(function.blocks.size()) {}

  int run() {
    for (const BlockId block : Prefetched(function_.blocks)) {
      enter(block);
      assign_block(block);
      for (const BlockId successor : function_.blocks[block].successors) leave(block, successor);
    }
    return used_;
  }

 private:
  struct Placement {
    ValueId value;
    Register reg;
  };

  void assign_block(BlockId block) {
    std::vector<Instruction>& code = function_.blocks[block].instructions;
    const std::span<const Outline> outlines = liveness_.occurrences.outlines(block);
    std::span<const Occurrence> rest = liveness_.occurrences.in(block);
    auto live = pressure_[block].begin();
    const auto count_live = [&](Instruction& instruction) {
      instruction.live[index_of(stage_.bank)] = static_cast<std::int16_t>(*++live);
    };
    if (rest.empty() && std::ranges::none_of(outlines, &Outline::may_take_registers))
      return void(std::ranges::for_each(code, count_live));
    Point point = liveness_.occurrences.start_of(block);
    auto next_outline = outlines.begin();
    edit_code(
        code, [&](Instruction & instruction, std::vector<Instruction> & ahead) __attribute__((always_inline)) {
          const Outline outline = *next_outline++;
          const Point written_at = point + 1;
          point += 2;
          count_live(instruction);
          const bool has_operands = !rest.empty() && rest.front().point <= written_at;
          if (!has_operands && !outline.may_take_registers) return true;
          const std::span<const Occurrence> read = take_at(rest, written_at - 1);
          const std::span<const Occurrence> written = take_at(rest, written_at);
          if (outline.may_take_registers || !outline.has_lone_operands || !choose_as_planned(read, written, written_at))
            choose_registers(instruction, has_operands, written_at, ahead);
          assign_operands(instruction, written_at);
          return !has_operands || !outline.is_plain_move || instruction.results[0] != instruction.sources[0];
        });
  }

  void put(ValueId value, Register reg) {
    file_[reg] = value;
    register_of_[value] = reg;
    used_ = std::max(used_, index_of(reg) + 1);
  }

  void keep_only(LiveSet held, LiveSet live) {
    for_each_difference(
        held, live, [&](ValueId dead) { file_[register_of_[dead]] = kNoValue; }, [](ValueId) {});
  }

  void enter(BlockId block) {
    limit_ = stage_.limit_at(block);
    if (follows_on(function_, block)) return keep_only(liveness_.out[previous_block(block)], liveness_.in[block]);
    std::ranges::fill(file_, kNoValue);
    // A scalar is live at the entry if the wave's graph has a path around its definition, which no lane takes.
    if (block == kEntryBlock) at_entry_[block] = planned_entry(block);
    for (std::size_t i = 0; i < at_entry_[block].size(); ++i) put(liveness_.in[block][i], at_entry_[block][i]);
  }

  // Joins return to the plan, so that a disturbance does not spread, least of all into a loop.
  std::vector<Register> planned_entry(BlockId block) const {
    const LiveSet& live = liveness_.in[block];
    std::vector<Register> registers(live.size(), kNoRegister);
    RegisterMap<std::uint8_t> taken(file_.size());
    std::fill(taken.begin() + std::min<std::ptrdiff_t>(stage_.limit_at(block), std::ssize(taken)), taken.end(), 1);
    const auto choose = [&](const auto& preference) {
      for (std::size_t i = 0; i < live.size(); ++i) {
        const Register reg = registers[i] == kNoRegister ? preference(live[i]) : kNoRegister;
        if (reg == kNoRegister || taken[reg] != 0) continue;
        registers[i] = reg;
        taken[reg] = 1;
      }
    };
    choose([&](ValueId value) { return plan_.registers[value]; });
    if (std::ranges::count(registers, kNoRegister) == 0) return registers;
    choose([&](ValueId value) { return register_of_[value]; });
    choose([&](ValueId) { return static_cast<Register>(std::find(taken.begin(), taken.end(), 0) - taken.begin()); });
    return registers;
  }

  void leave(BlockId from, BlockId to) {
    if (follows_on(function_, to)) return;
    const LiveSet& live = liveness_.in[to];
    std::vector<Register>& entry = at_entry_[to];
    if (function_.blocks[to].predecessors.size() == 1) {
      entry.resize(live.size());
      std::ranges::transform(live, entry.begin(), [&](ValueId value) { return register_of_[value]; });
      return;
    }
    if (entry.empty()) entry = planned_entry(to);
    std::vector<Move> moves;
    for (std::size_t i = 0; i < live.size(); ++i) {
      if (entry[i] != register_of_[live[i]]) moves.push_back({index_of(entry[i]), index_of(register_of_[live[i]])});
    }
    if (moves.empty()) return;
    Block& block = function_.blocks[from];
    for (Instruction& copy : sequence_moves(stage_.bank, moves, block.instructions.back().location))
      insert_before_terminator(block, std::move(copy));
  }

  // Gives the instruction the registers that were chosen for it.
  void assign_operands(Instruction& instruction, Point written_at) {
    for_each_input(instruction, [&](Operand& operand) { make_physical(operand); });
    for (const ValueId value : dying_) file_[register_of_[value]] = kNoValue;
    for (const Placement result : results_) put(result.value, result.reg);
    for (Operand& result : instruction.results) make_physical(result);
    for (const Placement result : results_) {
      if (!covers(lifetimes_[result.value], written_at + 1)) file_[result.reg] = kNoValue;
    }
  }

  // For lone operands, whose occurrences say all. It fails unless their planned registers are free.
  bool choose_as_planned(std::span<const Occurrence> read, std::span<const Occurrence> written, Point written_at) {
    dying_.clear();
    results_.clear();
    for (const Occurrence source : read) {
      if (register_of_[source.value] == kNoRegister) return false;
      if (std::ranges::count(written, source.value, &Occurrence::value) != 0 ||
          !covers(lifetimes_[source.value], written_at))
        dying_.push_back(source.value);
    }
    for (const Occurrence result : written) {
      if (plan_.registers[result.value] == kNoRegister || !has_room_as_planned(result.value)) return false;
      results_.push_back({result.value, plan_.registers[result.value]});
    }
    return true;
  }

  bool has_room_as_planned(ValueId value) const {
    const ValueId holder = file_[plan_.registers[value]];
    return holder == kNoValue || std::ranges::count(dying_, holder) != 0;
  }

  // For any instruction. The moves that make room go to `out`.
  void choose_registers(const Instruction& instruction, bool has_operands, Point written_at,
                        std::vector<Instruction>& out) {
    dying_.clear();
    results_.clear();
    const int clobbered = stage_.destroyed_by(instruction);
    const bool shrinks = stage_.limit_after(instruction, limit_) < limit_;
    limit_ = stage_.limit_after(instruction, limit_);
    if (!has_operands && clobbered == 0 && !shrinks) return;
    const Demand demand = demand_of(function_, instruction, stage_.bank);
    find_dying(demand, written_at);
    SmallVector<Register, 2> first_written;
    if (clobbered != 0 || shrinks || !is_as_planned(demand, first_written)) {
      Arrangement arrangement = make_room(
          {stage_, plan_, lifetimes_, file_, demand, dying_, clobbered, limit_, instruction.opcode == Opcode::Call});
      move_to(arrangement.before, instruction.location, out);
      first_written = std::move(arrangement.first_written);
    }
    for (const ValueId value : demand.kept) results_.push_back({value, register_of_[value]});
    for (std::size_t i = 0; i < demand.written.size(); ++i) {
      int word = 0;
      for (const ValueId value : demand.written[i].values) results_.push_back({value, first_written[i] + word++});
    }
  }

  void find_dying(const Demand& demand, Point written_at) {
    for (const Tuple& tuple : demand.read) {
      for (const ValueId value : tuple.values) {
        if (!covers(lifetimes_[value], written_at) || contains(demand.written, value)) dying_.push_back(value);
      }
    }
  }

  bool is_placed_as_tuple(const Tuple& tuple, const ValueMap<Register>& registers) const {
    const Register first = registers[tuple.values[0]];
    if (first == kNoRegister || index_of(first) % stage_.alignment(tuple.values.size()) != 0 ||
        (tuple.is_fixed && first != kFirstRegister))
      return false;
    for (int i = 1; i < std::ssize(tuple.values); ++i) {
      if (registers[tuple.values[i]] != first + i) return false;
    }
    return true;
  }

  bool is_as_planned(const Demand& demand, SmallVector<Register, 2>& first_written) const {
    const auto has_room = [&](ValueId value) { return has_room_as_planned(value); };
    for (const Tuple& tuple : demand.written) {
      if (!is_placed_as_tuple(tuple, plan_.registers) || !std::ranges::all_of(tuple.values, has_room)) return false;
      first_written.push_back(plan_.registers[tuple.values[0]]);
    }
    return std::ranges::all_of(demand.read,
                               [&](const Tuple& tuple) { return is_placed_as_tuple(tuple, register_of_); });
  }

  Arrangement make_room(const Situation& situation) {
    while (true) {
      for (const Method method : {Method::FollowPlan, Method::FewestMoves}) {
        if (std::optional<Arrangement> found = arrange(situation, method)) return std::move(*found);
      }
      std::optional<Arrangement> repacked =
          std::ssize(file_) >= std::min(stage_.preferred, limit_) ? arrange(situation, Method::Repack) : std::nullopt;
      if (repacked) return std::move(*repacked);
      if (std::ssize(file_) >= limit_) throw InternalError("the spiller left no room for an instruction's operands");
      file_.push_back(kNoValue);
    }
  }

  void move_to(const RegisterFile& wanted, SourceLocation location, std::vector<Instruction>& out) {
    std::vector<Move> moves;
    for (const Register reg : wanted.ids()) {
      if (wanted[reg] == kNoValue || wanted[reg] == file_[reg]) continue;
      moves.push_back({index_of(reg), index_of(register_of_[wanted[reg]])});
      put(wanted[reg], reg);
    }
    file_ = wanted;
    std::ranges::move(sequence_moves(stage_.bank, moves, location), std::back_inserter(out));
  }

  void make_physical(Operand& operand) const {
    if (!operand.is_value() || !tracked_(operand.value())) return;
    const Operand physical =
        operand_of(stage_.bank, register_of_[operand.value()], operand.is_split_pair() ? Width::Pair : Width::Word);
    operand = with_modifiers_of(physical, operand);
  }

  Function& function_;
  const Stage& stage_;
  InBank tracked_;
  const Liveness& liveness_;
  const ValueMap<Lifetime>& lifetimes_;
  const Pressure& pressure_;
  int peak_;
  Plan plan_;
  RegisterFile file_;
  ValueMap<Register> register_of_;
  BlockMap<std::vector<Register>> at_entry_;  // parallel to liveness.in
  // Of the instruction at hand.
  std::vector<ValueId> dying_;
  std::vector<Placement> results_;
  int limit_ = 0;
  int used_ = 0;
};

}  // namespace

int assign(Function& function, const Stage& stage, BankAnalyses& analyses) {
  const int used = Assigner(function, stage, analyses).run();
  analyses.forget();
  return used;
}

}  // namespace gpusim::isa
