#include "isa/passes/calls.hpp"

#include <algorithm>
#include <functional>

#include "isa/ir/tuples.hpp"

namespace gpusim::isa {
namespace {

using Code = std::vector<Instruction>;
using Operands = std::vector<Operand>;

bool is_direct(const Instruction& call) { return call.sources[0].kind == OperandKind::Function; }

void branch(Block& block, const Operand& condition, BlockId taken, BlockId other, SourceLocation location) {
  block.instructions.push_back(make_instruction({Opcode::Branch}, {}, {condition}, location));
  block.successors = {taken, other};
}

// Calls rewrite(call, before, after) for each call that `selects`, with the call taken out from between the two blocks.
template <class Selects, class Rewrite>
void split_at_calls(Function& function, const Selects& selects, const Rewrite& rewrite) {
  for (BlockId id = 0, count = function.blocks.size(); id < count; ++id) {
    const std::vector<BlockId> successors = function.blocks[id].successors;
    BlockId current = id;
    for (Instruction& instruction : std::exchange(function.blocks[id].instructions, {})) {
      if (instruction.opcode == Opcode::Call && selects(instruction)) {
        const BlockId after = function.new_block();
        rewrite(std::move(instruction), std::exchange(current, after), after);
      } else {
        function.blocks[current].instructions.push_back(std::move(instruction));
      }
    }
    function.blocks[current].successors = successors;
  }
}

// An `end` after a trap is never reached.
bool ends_thread(const Block& block) {
  const auto stops = [](const Instruction& instruction) {
    return instruction.opcode == Opcode::Trap || instruction.opcode == Opcode::AssertFail;
  };
  return block.instructions.back().opcode == Opcode::End && std::ranges::none_of(block.instructions, stops);
}

// Only a kernel can end a thread, since its lanes may be parked in any caller. If any function wants to, all functions
// give one more result, which says so.
void return_ends(Function& function, bool with_flag) {
  if (with_flag) {
    split_at_calls(
        function, [](const Instruction&) { return true; },
        [&](Instruction call, BlockId before, BlockId after) {
          const Operand ended =
              call.results.emplace(call.results.begin(), function.new_value(Width::Predicate, "ended"))[0];
          const BlockId ending = function.new_block();
          function.blocks[ending].instructions = {make_instruction({Opcode::End}, {}, {}, call.location)};
          function.blocks[before].instructions.push_back(call);
          branch(function.blocks[before], ended, ending, after, call.location);
        });
  }
  if (function.is_kernel) return;
  Operands blanks;
  for (const Block& block : function.blocks) {
    if (block.instructions.back().opcode != Opcode::Return) continue;
    blanks = block.instructions.back().sources;
    for (Operand& blank : blanks) blank = Operand::immediate(0, blank.width);
  }
  for (Block& block : function.blocks) {
    Instruction& last = block.instructions.back();
    const bool ends = last.opcode == Opcode::End;
    if (ends) last = make_instruction({Opcode::Return}, {}, blanks, last.location);
    if (with_flag && last.opcode == Opcode::Return) last.sources.insert(last.sources.begin(), Operand::boolean(ends));
  }
}

// Each turn calls the first active lane's address, for the lanes that share it.
void serialise_indirect_calls(Function& function) {
  split_at_calls(function, std::not_fn(is_direct), [&](Instruction call, BlockId before, BlockId after) {
    const SourceLocation location = call.location;
    const Operand first = function.new_value(Width::Pair, "callee");
    const Operand served = function.new_value(Width::Predicate);
    const Operand address = std::exchange(call.sources[0], first);
    const BlockId turn = function.new_block();
    const BlockId calling = function.new_block();
    const BlockId again = function.new_block();
    function.blocks[before].instructions.push_back(make_instruction({Opcode::Jump}, {}, {}, location));
    function.blocks[before].successors = {turn};
    function.blocks[turn].instructions = {
        make_instruction({Opcode::ReadFirstLane, Type::B64}, {first}, {address}, location),
        make_instruction({Opcode::Compare, Type::U64, Type::None, Mode::Eq}, {served}, {first, address}, location)};
    branch(function.blocks[turn], served, calling, again, location);
    function.blocks[calling].instructions = {std::move(call), make_instruction({Opcode::Jump}, {}, {}, location)};
    function.blocks[calling].successors = {again};
    branch(function.blocks[again], served, after, turn, location);
  });
}

class Flattener {
 public:
  Flattener(Program& program, Function& function, bool uses_stack)
      : program_(program), function_(function), uses_stack_(uses_stack) {}

  void run() {
    Code& entry = function_.blocks[0].instructions;
    if (!function_.is_kernel && uses_stack_ && entry[0].opcode != Opcode::Arguments)
      entry.insert(entry.begin(), make_instruction({Opcode::Arguments}, {}, {}, function_.location));
    for (Block& block : function_.blocks) {
      out_ = &block.instructions;
      for (Instruction& instruction : std::exchange(block.instructions, {})) flatten(std::move(instruction));
    }
  }

 private:
  void flatten(Instruction instruction) {
    location_ = instruction.location;
    if (instruction.opcode == Opcode::Arguments) {
      if (uses_stack_)
        instruction.results.insert(instruction.results.begin(),
                                   callers_area_ = function_.new_value(Width::Word, "stack"));
      receive(std::move(instruction), callers_area_);
    } else if (instruction.opcode == Opcode::Return) {
      instruction.sources = send(instruction.sources, callers_area_);
      out_->push_back(std::move(instruction));
    } else if (instruction.opcode == Opcode::Call) {
      Operands arguments(instruction.sources.begin() + 1, instruction.sources.end());
      const Operand area = uses_stack_ ? own_area(instruction) : Operand{};
      if (uses_stack_) arguments.insert(arguments.begin(), area);
      instruction.sources.resize(1);
      std::ranges::copy(send(arguments, area), std::back_inserter(instruction.sources));
      receive(std::move(instruction), area);
    } else {
      out_->push_back(std::move(instruction));
    }
  }

  Operand own_area(const Instruction& call) {
    if (own_area_.is_none()) {
      own_area_ = Operand::variable(program_.variables.size(), Width::Word);
      program_.variables.push_back({.name = function_.name + "$arguments", .space = Space::Local});
    }
    const int words = std::max(words_in(call.sources), words_in(call.results));
    std::uint64_t& bytes = program_.variables[own_area_.index].bytes;
    bytes = std::max<std::uint64_t>(bytes, 4 * std::max(0, words - kArgumentRegisters));
    return own_area_;
  }

  void emit(Operation operation, Operands results, Operands sources, std::size_t word = kArgumentRegisters) {
    Instruction& emitted =
        out_->emplace_back(make_instruction(operation, std::move(results), std::move(sources), location_));
    emitted.offset = 4 * (static_cast<std::int32_t>(word) - kArgumentRegisters);
  }

  Operands send(const Operands& values, const Operand& area) {
    Operands words;
    for (Operand value : values) {
      value.joined = false;
      const Operand word = words.emplace_back(function_.new_value(Width::Word));
      if (value.width == Width::Word) emit({Opcode::Mov, Type::B32}, {word}, {value});
      if (value.width == Width::Pair)
        emit({Opcode::Unpack}, {word, words.emplace_back(function_.new_value(Width::Word))}, {value});
      if (value.width == Width::Predicate)
        emit({Opcode::Select, Type::B32}, {word}, {value, Operand::immediate(1), Operand::immediate(0)});
    }
    for (; words.size() > kArgumentRegisters; words.pop_back())
      emit(stack_access(Opcode::Store), {}, {area, words.back()}, words.size() - 1);
    return words;
  }

  void receive(Instruction instruction, Operand area) {
    const Operands values = std::exchange(instruction.results, {});
    Operands words;
    for (int i = 0; i < words_in(values); ++i) words.push_back(function_.new_value(Width::Word));
    instruction.results.assign(words.begin(),
                               words.begin() + std::min<std::ptrdiff_t>(std::ssize(words), kArgumentRegisters));
    if (instruction.opcode == Opcode::Arguments && uses_stack_) area = words[0];
    out_->push_back(std::move(instruction));
    for (std::size_t i = kArgumentRegisters; i < words.size(); ++i)
      emit(stack_access(Opcode::Load), {words[i]}, {area}, i);
    auto word = words.begin();
    for (Operand value : values) {
      value.joined = false;
      if (value.width == Width::Word) emit({Opcode::Mov, Type::B32}, {value}, {word[0]});
      if (value.width == Width::Pair) emit({Opcode::Pack}, {value}, {word[0], word[1]});
      if (value.width == Width::Predicate)
        emit({Opcode::Compare, Type::U32, Type::None, Mode::Ne}, {value}, {word[0], Operand::immediate(0)});
      word += value.words();
    }
  }

  static Operation stack_access(Opcode opcode) { return {.opcode = opcode, .type = Type::B32, .space = Space::Local}; }

  Program& program_;
  Function& function_;
  bool uses_stack_;
  Operand callers_area_;
  Operand own_area_;
  Code* out_ = nullptr;
  SourceLocation location_;
};

// If any call has too many words for registers, every call passes the address of its caller's area for the rest.
bool overflows_registers(const Instruction& instruction) {
  if (instruction.opcode != Opcode::Call && instruction.opcode != Opcode::Return &&
      instruction.opcode != Opcode::Arguments)
    return false;
  const int callee = instruction.opcode == Opcode::Call ? instruction.sources[0].words() : 0;
  return std::max(words_in(instruction.sources) - callee, words_in(instruction.results)) > kArgumentRegisters;
}

}  // namespace

void lower_calls(Program& program) {
  const bool callee_ends = std::ranges::any_of(program.functions, [](const Function& function) {
    return !function.is_kernel && std::ranges::any_of(function.blocks, ends_thread);
  });
  bool uses_stack = false;
  for (Function& function : program.functions) {
    return_ends(function, callee_ends);
    serialise_indirect_calls(function);
    for_each_instruction(function,
                         [&](const Instruction& instruction) { uses_stack |= overflows_registers(instruction); });
  }
  for (Function& function : program.functions) Flattener(program, function, uses_stack).run();
}

}  // namespace gpusim::isa
