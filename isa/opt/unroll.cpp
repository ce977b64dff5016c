#include "isa/opt/unroll.hpp"

#include <algorithm>
#include <unordered_map>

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

using Names = std::unordered_map<ValueId, Operand>;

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
      : function_(function), mechanisms_(mechanisms), definitions_(find_definitions(function)), exits_(function) {}

  void run() {
    const Loops loops(function_);
    std::vector<std::pair<Loop, Counter>> chosen;
    for (const Loop& loop : loops.all()) {
      const std::optional<Counter> counter = is_worthwhile(loop) ? find_counter(loop) : std::nullopt;
      if (counter) chosen.emplace_back(loop, *counter);
    }
    if (chosen.empty()) return;
    for (const auto& [loop, counter] : chosen) unroll(loop, counter);
    read_through_exits();
    tidy_control_flow(function_);
    Rewriter::run(function_, {});
  }

 private:
  // Where a value of the original loop is merged with its copy's.
  struct Exit {
    Operand merged;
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

  Operand emit(BlockId block, Operation operation, std::vector<Operand> sources) {
    Instruction instruction = make_instruction(operation, {}, std::move(sources), location_);
    instruction.results = {function_.new_value(width_of(result_type(instruction, 0)))};
    return function_.blocks[block].instructions.emplace_back(std::move(instruction)).results[0];
  }

  // Whether the exit tests that the unrolled body leaves out would all pass, if it starts with the counter at `start`.
  Operand enough_iterations(BlockId block, const Counter& counter, const Operand& start) {
    const Type bits = bits_of(counter.type) == 64 ? Type::U64 : Type::U32;
    const auto constant = [&](std::uint64_t value) { return Operand::immediate(value, start.width); };
    const auto compare = [&](Mode mode, Type type, std::vector<Operand> sources) {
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

  static Operand renamed(Operand operand, const Names& names) {
    const auto found = operand.is_value() ? names.find(operand.value()) : names.end();
    if (found != names.end()) operand.index = found->second.index;
    return operand;
  }

  Operand fresh(const Operand& like) { return operand_of(function_, clone_value(function_, like.value())); }

  void add_phi(BlockId block, const Operand& result, std::vector<Operand> sources) {
    std::vector<Instruction>& code = function_.blocks[block].instructions;
    const auto end =
        std::ranges::find_if(code, [](const Instruction& instruction) { return instruction.opcode != Opcode::Phi; });
    code.insert(end, make_instruction({Opcode::Phi}, {result}, std::move(sources), location_));
  }

  void link(BlockId from, std::vector<BlockId> to, const Operand& condition = {}) {
    function_.blocks[from].instructions.push_back(
        condition.is_none() ? make_jump(location_) : make_instruction({Opcode::Branch}, {}, {condition}, location_));
    for (const BlockId successor : to) function_.blocks[successor].predecessors.push_back(from);
    function_.blocks[from].successors = std::move(to);
  }

  // Appends one iteration, and gives what each phi is at the start of the next.
  Names copy_iteration(const std::vector<Instruction>& body, std::size_t side, BlockId into, Names& names) {
    for (Instruction instruction : body) {
      if (instruction.opcode == Opcode::Phi || is_terminator(instruction)) continue;
      for_each_input(instruction, [&](Operand& operand) { operand = renamed(operand, names); });
      rename_writes(instruction,
                    [&](ValueId value) { return (names[value] = fresh(operand_of(function_, value))).value(); });
      function_.blocks[into].instructions.push_back(std::move(instruction));
    }
    Names next;
    for (const Instruction& phi : body) {
      if (phi.opcode != Opcode::Phi) break;
      next[phi.results[0].value()] =
          emit(into, {Opcode::Mov, bits_type(phi.results[0].width)}, {renamed(phi.sources[side], names)});
    }
    return next;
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
    link(preheader, {enter, skip},
         enough_iterations(preheader, counter, std::ranges::find(phis, counter.phi, [](const Instruction& phi) {
                                                 return phi.results[0];
                                               })->sources[1 - side]));
    link(enter, {wide});
    Names starts;
    for (const Instruction& phi : phis) starts[phi.results[0].value()] = fresh(phi.results[0]);
    Names names;
    Names next = starts;
    for (std::uint32_t iteration = 0; iteration < copies(); ++iteration)
      next = copy_iteration(original.instructions, side, wide, names = next);
    // Past the last iteration the distance to the bound wraps round, so the loop's own test must pass too.
    const Operand own_test = renamed(original.instructions.back().sources[0], names);
    link(wide, {again, after},
         emit(wide, {Opcode::And, Type::Pred},
              {leaving == 1 ? own_test : inverted(own_test),
               enough_iterations(wide, counter, next[counter.phi.value()])}));
    link(again, {wide});
    link(after, leaving == 1 ? std::vector{more, done} : std::vector{done, more}, own_test);
    link(skip, {rest});
    link(more, {rest});
    for (std::size_t i = 0; i < phis.size(); ++i) {
      const ValueId value = phis[i].results[0].value();
      Operand& initial = function_.blocks[loop.header].instructions[i].sources[1 - side];
      add_phi(wide, starts[value], {initial, next[value]});
      const Operand resumed = fresh(phis[i].results[0]);
      add_phi(rest, resumed, {std::exchange(initial, resumed), next[value]});
    }
    link(rest, {loop.header});
    function_.blocks[loop.header].predecessors = original.predecessors;
    function_.blocks[loop.header].predecessors[1 - side] = rest;

    const BlockId exit = std::exchange(function_.blocks[loop.header].successors[leaving], left);
    function_.blocks[left].predecessors = {loop.header};
    function_.blocks[exit].predecessors.clear();
    link(left, {exit});
    link(done, {exit});
    for (const Instruction& instruction : original.instructions) {
      for (const ValueId value : values_of(instruction.results)) {
        const Operand own = operand_of(function_, value);
        exits_[value] = {fresh(own), loop.header, left};
        add_phi(exit, exits_[value].merged, {own, names[value]});
      }
    }
  }

  void read_through_exits() {
    for (const BlockId block : Prefetched(function_.blocks)) {
      for (Instruction& reader : function_.blocks[block].instructions) {
        for_each_input_in(function_, block, reader, [&](Operand& operand, BlockId where) {
          rename_values(operand, [&](ValueId value) {
            const Exit& exit = exits_[value];
            const bool is_inside = exit.header == kNoBlock || where == exit.header ||
                                   where == next_block(exit.header) || where == exit.edge;
            return is_inside ? value : exit.merged.value();
          });
        });
      }
    }
  }

  Function& function_;
  const Mechanisms& mechanisms_;
  ValueMap<Definition> definitions_;
  ValueMap<Exit> exits_;
  SourceLocation location_;
};

}  // namespace

void unroll_loops(Function& function, const Mechanisms& mechanisms) { Unroller(function, mechanisms).run(); }

}  // namespace gpusim::isa
