#include "isa/opt/unroll.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "isa/analysis/loops.hpp"
#include "isa/ir/comparisons.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/ir/tuples.hpp"
#include "isa/opt/control_flow.hpp"
#include "isa/opt/rewriter.hpp"

namespace gpusim::isa {
namespace {

constexpr std::uint32_t kDefaultCopies = 4;
constexpr std::size_t kLargestBody = 1 << 14;
// So that a step times the copies cannot overflow.
constexpr std::uint64_t kLargestStep = 1 << 24;
// The most instructions that decide whether the unrolled loop goes on.
constexpr std::size_t kTestInstructions = 8;

// The loop goes on while `tested` compares so with `bound`; `tested` is the counter, or the counter's next value.
struct Counter {
  Operand phi;
  Operand step;
  Operand bound;
  Type type = Type::None;
  Mode mode = Mode::None;
  bool tests_next = false;
};

bool counts_down(const Operand& step) { return step.is_immediate() && (step.bits & step.sign_bit()) != 0; }
Operand magnitude(const Operand& step) {
  return counts_down(step) ? Operand::immediate(0 - step.bits, step.width) : step;
}

class Unroller {
 public:
  Unroller(Function& function, const Mechanisms& mechanisms)
      : function_(function),
        mechanisms_(mechanisms),
        definitions_(find_definitions(function)),
        is_read_elsewhere_(function),
        names_(function, kNoValue),
        exits_(function) {}

  void run() {
    const Loops loops(function_);
    std::vector<std::pair<Loop, Counter>> chosen;
    for (const Loop& loop : loops.all()) {
      const std::optional<Counter> counter = is_worthwhile(loop) ? find_counter(loop) : std::nullopt;
      if (counter) chosen.emplace_back(loop, *counter);
    }
    if (chosen.empty()) return;
    find_reads_elsewhere();
    // Growing the table step by step would move every value several times.
    std::size_t values = function_.values.size();
    for (const auto& [loop, counter] : chosen)
      values += (copies() + 2) * function_.blocks[loop.header].instructions.size() + 2 * kTestInstructions;
    function_.values.reserve(values);
    for (const auto& [loop, counter] : chosen) unroll(loop, counter);
    read_through_exits();
    tidy_control_flow(function_);
    Rewriter::run(function_);
  }

 private:
  // Where a value of the original loop is merged with its copy's.
  struct Exit {
    ValueId merged = kNoValue;
    BlockId header = kNoBlock;
    BlockId edge = kNoBlock;
  };

  std::uint32_t copies() const { return mechanisms_.unroll != 0 ? mechanisms_.unroll : kDefaultCopies; }

  bool is_worthwhile(const Loop& loop) const {
    const Block& body = function_.blocks[loop.header];
    if (copies() < 2 || loop.latch != next_block(loop.header) ||
        function_.blocks[loop.latch].instructions.size() != 1 || body.successors.size() != 2)
      return false;
    const std::size_t size = (body.instructions.size() - count_phis(body)) * copies();
    if (mechanisms_.unroll != 0) return size <= kLargestBody;
    const auto orders = [](const Instruction& instruction) { return effect_of(instruction) == Effect::Orders; };
    return !body.no_unroll && size <= mechanisms_.habits.unrolled_size &&
           std::ranges::none_of(body.instructions, orders);
  }

  const Instruction* defined_in(const Loop& loop, const Operand& operand) const {
    return operand.is_value() && definitions_[operand.value()].block == loop.header
               ? definitions_[operand.value()].instruction
               : nullptr;
  }

  std::size_t latch_side(const Loop& loop) const {
    return function_.blocks[loop.header].predecessors[0] == loop.latch ? 0 : 1;
  }

  std::optional<Counter> find_counter(const Loop& loop) const {
    const Block& body = function_.blocks[loop.header];
    const Operand& condition = body.instructions.back().sources[0];
    const Instruction* compare = defined_in(loop, condition);
    if (compare == nullptr || compare->opcode != Opcode::Compare || compare->sources.size() != 2 ||
        !compare->guard.is_none())
      return std::nullopt;
    if (!is_integer(compare->type) || bits_of(compare->type) < 32 || compare->mode > Mode::Ge) return std::nullopt;
    const Mode stays =
        (body.successors[0] == loop.latch) != condition.negate ? compare->mode : opposite(compare->mode, compare->type);
    for (std::size_t i = 0, phis = count_phis(body); i < phis; ++i) {
      const Instruction& phi = body.instructions[i];
      const Instruction* next = defined_in(loop, phi.sources[latch_side(loop)]);
      if (next == nullptr || next->opcode != Opcode::Add || !is_plain_integer(*next) ||
          bits_of(next->type) != bits_of(compare->type) || !next->guard.is_none())
        continue;
      if (next->sources[0] != phi.results[0] && next->sources[1] != phi.results[0]) continue;
      for (const int side : {0, 1}) {
        const Operand& tested = compare->sources[side];
        const Counter counter{phi.results[0],
                              next->sources[next->sources[0] == phi.results[0] ? 1 : 0],
                              compare->sources[1 - side],
                              compare->type,
                              side == 0 ? stays : mirrored(stays),
                              tested == next->results[0]};
        if ((counter.tests_next || tested == counter.phi) && can_count(loop, counter)) return counter;
      }
    }
    return std::nullopt;
  }

  // Production compilers leave a loop alone unless they know its step.
  bool can_count(const Loop& loop, const Counter& counter) const {
    if (defined_in(loop, counter.step) != nullptr || defined_in(loop, counter.bound) != nullptr ||
        counter.mode == Mode::Eq)
      return false;
    const bool rises = counter.mode == Mode::Lt || counter.mode == Mode::Le;
    if (!counter.step.is_immediate()) return mechanisms_.unroll != 0 && rises;
    return counter.step.bits != 0 && magnitude(counter.step).bits < kLargestStep &&
           (counter.mode == Mode::Ne || rises != counts_down(counter.step));
  }

  Operand emit(BlockId block, Operation operation, SourceList sources) {
    Instruction instruction = make_instruction(operation, {}, std::move(sources), location_);
    instruction.results = {function_.new_value(width_of(result_type(instruction, 0)))};
    return function_.blocks[block].instructions.emplace_back(std::move(instruction)).results[0];
  }

  // Whether the exit tests that the unrolled body leaves out would all pass, if it starts with the counter at `start`.
  Operand enough_iterations(BlockId block, const Counter& counter, const Operand& start) {
    const Type bits = bits_of(counter.type) == 64 ? Type::U64 : Type::U32;
    const auto constant = [&](std::uint64_t value) { return Operand::immediate(value, start.width); };
    const auto compare = [&](Mode mode, Type type, SourceList sources) {
      return emit(block, {Opcode::Compare, type, Type::None, mode}, std::move(sources));
    };
    const Operand tested = counter.tests_next ? emit(block, {Opcode::Add, bits}, {start, counter.step}) : start;
    const Operand distance = counts_down(counter.step) ? emit(block, {Opcode::Sub, bits}, {tested, counter.bound})
                                                       : emit(block, {Opcode::Sub, bits}, {counter.bound, tested});
    const Operand span = emit(block, {Opcode::Mul, bits}, {magnitude(counter.step), constant(copies() - 2)});
    Operand enough =
        compare(counter.mode == Mode::Le || counter.mode == Mode::Ge ? Mode::Ge : Mode::Gt, bits, {distance, span});
    if (counter.mode != Mode::Ne) enough = compare(counter.mode, counter.type, {tested, counter.bound, enough});
    return counter.step.is_immediate() ? enough
                                       : compare(Mode::Lt, bits, {counter.step, constant(kLargestStep), enough});
  }

  void find_reads_elsewhere() {
    for (const BlockId block : Prefetched(function_.blocks)) {
      for (const Instruction& reader : function_.blocks[block].instructions)
        for_each_read(reader, [&](ValueId value) { is_read_elsewhere_[value] |= definitions_[value].block != block; });
    }
  }

  Operand renamed(Operand operand) const {
    if (operand.is_value() && names_[operand.value()] != kNoValue) operand.index = index_of(names_[operand.value()]);
    return operand;
  }

  Operand fresh(const Operand& like) { return operand_of(function_, clone_value(function_, like.value())); }

  Instruction make_phi(const Operand& result, SourceList sources) const {
    return make_instruction({Opcode::Phi}, {result}, std::move(sources), location_);
  }

  void add_phis(BlockId block, std::vector<Instruction> phis) {
    std::vector<Instruction>& code = function_.blocks[block].instructions;
    const auto end =
        std::ranges::find_if(code, [](const Instruction& instruction) { return instruction.opcode != Opcode::Phi; });
    code.insert(end, std::move_iterator(phis.begin()), std::move_iterator(phis.end()));
  }

  void link(BlockId from, EdgeList to, const Operand& condition = {}) {
    function_.blocks[from].instructions.push_back(
        condition.is_none() ? make_jump(location_) : make_instruction({Opcode::Branch}, {}, {condition}, location_));
    for (const BlockId successor : to) function_.blocks[successor].predecessors.push_back(from);
    function_.blocks[from].successors = std::move(to);
  }

  // Appends one iteration, in which the phis are `carried`, and leaves there what they are at the start of the next.
  void copy_iteration(const Block& body, std::size_t side, BlockId into, std::vector<Operand>& carried, bool is_last) {
    const std::vector<Instruction>& code = body.instructions;
    for (std::size_t i = 0; i < carried.size(); ++i) names_[code[i].results[0].value()] = carried[i].value();
    for (std::size_t at = carried.size(); at + 1 < code.size(); ++at) {
      Instruction& copy = function_.blocks[into].instructions.emplace_back(code[at]);
      for_each_input(copy, [&](Operand& operand) { operand = renamed(operand); });
      rename_writes(copy, [&](ValueId value) { return names_[value] = clone_value(function_, value); });
    }
    for (std::size_t i = 0; i < carried.size(); ++i) {
      // A name stands for a whole value, and the unrolled loop's phis read only what it defines.
      const Operand next = renamed(code[i].sources[side]);
      const bool needs_move = is_last || !next.is_value() || next.negate || next.absolute;
      carried[i] = needs_move ? emit(into, {Opcode::Mov, bits_type(code[i].results[0].width)}, {next}) : next;
    }
  }

  void unroll(const Loop& loop, const Counter& counter) {
    const Block original = function_.blocks[loop.header];
    const std::size_t side = latch_side(loop);
    const std::span<const Instruction> phis(original.instructions.data(), count_phis(original));
    const int leaving = original.successors[0] == loop.latch ? 1 : 0;
    location_ = original.instructions.back().location;
    // The preheader goes to `enter` and the unrolled loop (`wide`, with the latch `again`), or by `skip` to `rest`, the
    // original loop's new preheader. From `after` the unrolled loop, `more` leads to `rest` too and `done` to the exit,
    // which the original loop reaches through `left`.
    std::array<BlockId, 9> added{};
    for (BlockId& block : added) block = function_.new_block();
    const auto [enter, wide, again, after, skip, more, rest, done, left] = added;

    const BlockId preheader = original.predecessors[1 - side];
    function_.blocks[preheader].instructions.pop_back();
    const auto counted = static_cast<std::size_t>(
        std::ranges::find(phis, counter.phi, [](const Instruction& phi) { return phi.results[0]; }) - phis.begin());
    link(preheader, {enter, skip}, enough_iterations(preheader, counter, phis[counted].sources[1 - side]));
    link(enter, {wide});
    std::vector<Operand> next;
    std::vector<Instruction>& unrolled = function_.blocks[wide].instructions;
    unrolled.reserve(2 * phis.size() + copies() * (original.instructions.size() - phis.size()) + kTestInstructions);
    for (const Instruction& phi : phis)
      unrolled.push_back(make_phi(next.emplace_back(fresh(phi.results[0])), {phi.sources[1 - side], {}}));
    for (std::uint32_t iteration = 1; iteration <= copies(); ++iteration)
      copy_iteration(original, side, wide, next, iteration == copies());
    // Past the last iteration the distance to the bound wraps round, so the loop's own test must pass too.
    const Operand own_test = renamed(original.instructions.back().sources[0]);
    link(wide, {again, after},
         emit(wide, {Opcode::And, Type::Pred},
              {leaving == 1 ? own_test : inverted(own_test), enough_iterations(wide, counter, next[counted])}));
    link(again, {wide});
    link(after, leaving == 1 ? EdgeList{more, done} : EdgeList{done, more}, own_test);
    link(skip, {rest});
    link(more, {rest});
    function_.blocks[rest].instructions.reserve(phis.size() + 1);
    for (std::size_t i = 0; i < phis.size(); ++i) {
      unrolled[i].sources[1] = next[i];
      Operand& initial = function_.blocks[loop.header].instructions[i].sources[1 - side];
      const Operand resumed = fresh(phis[i].results[0]);
      function_.blocks[rest].instructions.push_back(make_phi(resumed, {std::exchange(initial, resumed), next[i]}));
    }
    link(rest, {loop.header});
    function_.blocks[loop.header].predecessors = original.predecessors;
    function_.blocks[loop.header].predecessors[1 - side] = rest;

    const BlockId exit = std::exchange(function_.blocks[loop.header].successors[leaving], left);
    function_.blocks[left].predecessors = {loop.header};
    function_.blocks[exit].predecessors.clear();
    link(left, {exit});
    link(done, {exit});
    std::vector<Instruction> merges;
    merges.reserve(phis.size());
    for (const Instruction& instruction : original.instructions) {
      for (const ValueId value : values_of(instruction.results)) {
        const ValueId copy = std::exchange(names_[value], kNoValue);
        // The counter's phi keeps the exit a join, even if all that it does is end.
        if (!is_read_elsewhere_[value] && value != counter.phi.value()) continue;
        const Operand own = operand_of(function_, value);
        const Operand merged = fresh(own);
        exits_[value] = {merged.value(), loop.header, left};
        merges.push_back(make_phi(merged, {own, operand_of(function_, copy)}));
      }
    }
    add_phis(exit, std::move(merges));
  }

  void read_through_exits() {
    for (const BlockId block : Prefetched(function_.blocks)) {
      for (Instruction& reader : function_.blocks[block].instructions) {
        for_each_input_in(function_, block, reader, [&](Operand& operand, BlockId where) {
          rename_values(operand, [&](ValueId value) {
            const Exit& exit = std::as_const(exits_)[value];
            const bool is_inside = exit.header == kNoBlock || where == exit.header ||
                                   where == next_block(exit.header) || where == exit.edge;
            return is_inside ? value : exit.merged;
          });
        });
      }
    }
  }

  Function& function_;
  const Mechanisms& mechanisms_;
  ValueMap<Definition> definitions_;
  ValueMap<bool> is_read_elsewhere_;  // than in the block that defines it
  ValueMap<ValueId> names_;           // of the values of the loop at hand, in its latest copy
  ValueMap<Exit> exits_;
  SourceLocation location_;
};

}  // namespace

void unroll_loops(Function& function, const Mechanisms& mechanisms) { Unroller(function, mechanisms).run(); }

}  // namespace gpusim::isa
