#include "isa/select/calls.hpp"

#include <algorithm>
#include <functional>

#include "isa/ir/values.hpp"
#include "isa/opt/control_flow.hpp"
#include "isa/support/error.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::isa {
namespace {

using Code = std::vector<Instruction>;
using Operands = SourceList;

void branch(Block& block, const Operand& condition, BlockId taken, BlockId other, SourceLocation location) {
  block.instructions.push_back(make_instruction({Opcode::Branch}, {}, {condition}, location));
  block.successors = {taken, other};
}

// Whether the block ends its thread. An `end` after a trap does not count, since it is never reached.
bool ends_thread(const Block& block) {
  const auto stops = [](const Instruction& instruction) {
    return instruction.opcode == Opcode::Trap || instruction.opcode == Opcode::AssertFail;
  };
  return block.instructions.back().opcode == Opcode::End && std::ranges::none_of(block.instructions, stops);
}

// Only a kernel can end a thread, since its lanes may be parked in any caller. If any function wants to, all functions
// give one more result, which says so.
void lower_ends_in_callees(Function& function, bool with_flag) {
  if (with_flag) {
    split_at_calls(
        function, [](const Instruction&) { return true; },
        [&](Instruction call, BlockId before, BlockId after) {
          const Operand ended =
              call.results.insert(call.results.begin(), function.new_value(Width::Predicate, "ended"))[0];
          const BlockId ending = function.new_block();
          function.blocks[ending].instructions = {make_instruction({Opcode::End}, {}, {}, call.location)};
          function.blocks[before].instructions.push_back(call);
          branch(function.blocks[before], ended, ending, after, call.location);
        });
  }
  if (function.is_kernel) return;
  Operands zeros;
  for (const Block& block : function.blocks) {
    if (block.instructions.back().opcode != Opcode::Return) continue;
    zeros = block.instructions.back().sources;
    for (Operand& zero : zeros) zero = Operand::immediate(0, zero.width);
  }
  for (Block& block : function.blocks) {
    Instruction& last = block.instructions.back();
    const bool ends = last.opcode == Opcode::End;
    if (ends) last = make_instruction({Opcode::Return}, {}, zeros, last.location);
    if (with_flag && last.opcode == Opcode::Return) last.sources.insert(last.sources.begin(), Operand::boolean(ends));
  }
}

// A waterfall loop: each iteration calls the first active lane's address, for the lanes that share it.
void serialise_indirect_calls(Function& function) {
  split_at_calls(function, std::not_fn(is_direct_call), [&](Instruction call, BlockId before, BlockId after) {
    const SourceLocation location = call.location;
    const Operand first = function.new_value(Width::Pair, "callee");
    const Operand served = function.new_value(Width::Predicate);
    const Operand address = std::exchange(call.sources[0], first);
    const BlockId header = function.new_block();
    const BlockId calling = function.new_block();
    const BlockId again = function.new_block();
    function.blocks[before].instructions.push_back(make_jump(location));
    function.blocks[before].successors = {header};
    function.blocks[header].instructions = {
        make_instruction({Opcode::ReadFirstLane, Type::B64}, {first}, {address}, location),
        make_instruction({Opcode::Compare, Type::U64, Type::None, Mode::Eq}, {served}, {first, address}, location)};
    branch(function.blocks[header], served, calling, again, location);
    function.blocks[calling].instructions = {std::move(call), make_jump(location)};
    function.blocks[calling].successors = {again};
    branch(function.blocks[again], served, after, header, location);
  });
}

// The last argument register is kept for the address of the caller's area, which holds what registers cannot.
constexpr int kArgumentWords = kArgumentRegisters - 1;

// Passes arguments and results as words: in registers while they last, and then through the caller's stack area.
class ArgumentLowering {
 public:
  ArgumentLowering(Program& program, Function& function) : program_(program), function_(function) {}

  void run() {
    for_each_instruction(function_, [&](const Instruction& instruction) {
      if (instruction.opcode == Opcode::Return) result_words_ = words_in(instruction.sources);
    });
    Code& entry = function_.blocks[kEntryBlock].instructions;
    if (result_words_ > kArgumentWords && entry[0].opcode != Opcode::Arguments)
      entry.insert(entry.begin(), make_instruction({Opcode::Arguments}, {}, {}, function_.location));
    for (Block& block : function_.blocks) {
      out_ = &block.instructions;
      if (std::ranges::none_of(block.instructions, follows_convention)) continue;
      for (Instruction& instruction : std::exchange(block.instructions, {})) flatten(std::move(instruction));
    }
  }

 private:
  static bool follows_convention(const Instruction& one) { return has_fixed_sources(one) || has_fixed_results(one); }

  void flatten(Instruction instruction) {
    location_ = instruction.location;
    if (instruction.opcode == Opcode::Arguments) {
      if (std::max(words_in(instruction.results), result_words_) > kArgumentWords)
        callers_area_ = function_.new_value(Width::Word, "stack");
      receive(std::move(instruction), callers_area_);
    } else if (instruction.opcode == Opcode::Return) {
      instruction.sources = send(instruction.sources, callers_area_);
      out_->push_back(std::move(instruction));
    } else if (instruction.opcode == Opcode::Call) {
      const Operands arguments(instruction.sources.begin() + 1, instruction.sources.end());
      const int overflow = std::max(words_in(arguments), words_in(instruction.results)) - kArgumentWords;
      const Operand area = overflow > 0 ? own_area(overflow) : Operand{};
      instruction.sources.resize(1);
      std::ranges::copy(send(arguments, area), std::back_inserter(instruction.sources));
      if (overflow > 0) instruction.sources.push_back(area);
      receive(std::move(instruction), area);
    } else {
      out_->push_back(std::move(instruction));
    }
  }

  Operand own_area(int words) {
    if (own_area_.is_none()) {
      own_area_ = Operand::variable(program_.variables.size(), Width::Word);
      program_.variables.push_back({.name = function_.name + "$arguments", .space = Space::Local});
    }
    std::uint64_t& bytes = program_.variables[own_area_.index].bytes;
    bytes = std::max<std::uint64_t>(bytes, 4 * words);
    return own_area_;
  }

  void emit(Operation operation, ResultList results, SourceList sources, std::size_t word = kArgumentWords) {
    Instruction& emitted =
        out_->emplace_back(make_instruction(operation, std::move(results), std::move(sources), location_));
    emitted.offset = 4 * (static_cast<std::int32_t>(word) - kArgumentWords);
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
    for (; words.size() > kArgumentWords; words.pop_back())
      emit(stack_access(Opcode::Store), {}, {area, words.back()}, words.size() - 1);
    return words;
  }

  void receive(Instruction instruction, const Operand& area) {
    const Operands values = std::exchange(instruction.results, {});
    Operands words;
    for (int i = 0; i < words_in(values); ++i) words.push_back(function_.new_value(Width::Word));
    instruction.results.assign(words.begin(),
                               words.begin() + std::min<std::ptrdiff_t>(std::ssize(words), kArgumentWords));
    if (instruction.opcode == Opcode::Arguments && !area.is_none()) instruction.results.push_back(area);
    out_->push_back(std::move(instruction));
    for (std::size_t i = kArgumentWords; i < words.size(); ++i) emit(stack_access(Opcode::Load), {words[i]}, {area}, i);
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
  int result_words_ = 0;
  Operand callers_area_;
  Operand own_area_;
  Code* out_ = nullptr;
  SourceLocation location_;
};

}  // namespace

void lower_calls(Program& program) {
  const auto ending = std::ranges::find_if(program.functions, [](const Function& function) {
    return !function.is_kernel && std::ranges::any_of(function.blocks, ends_thread);
  });
  const bool callee_ends = ending != program.functions.end();
  if (callee_ends &&
      std::ranges::any_of(program.functions, [](const Function& function) { return function.linkage.is_separate; })) {
    throw error_at(program, ending->location,
                   "the function '" + demangled(ending->name) +
                       "' ends its thread, which the convention for separately compiled code cannot do; return "
                       "instead, or use LTO");
  }
  for (Function& function : program.functions) {
    if (function.blocks.empty()) continue;
    lower_ends_in_callees(function, callee_ends);
    serialise_indirect_calls(function);
    ArgumentLowering(program, function).run();
    compute_predecessors(function);
  }
}

}  // namespace gpusim::isa
