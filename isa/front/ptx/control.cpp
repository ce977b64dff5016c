#include "isa/front/ptx/control.hpp"

#include <fmt/format.h>

#include <span>

#include "isa/support/rounding.hpp"

namespace gpusim::isa::ptx {
namespace {

// The registers that carry a parameter across a call: always words, so that both sides agree however they declare it.
Operands parameter_registers(Lowering& in, const Declaration& parameter) {
  Operands words;
  for (std::uint64_t index = 0; index * 4 < parameter.bytes; ++index) {
    words.push_back(parameter.space == Space::Param ? in.context().parameter_word(parameter, index)
                                                    : in.temporary(Type::U32));
  }
  return words;
}

void append(Operands& to, const Operands& more) { to.insert(to.end(), more.begin(), more.end()); }

Operands words_to_pass(Lowering& in, const Term& term) {
  if (term.kind == Term::Kind::Constant) in.refuse(term, "pass a constant in a register or a .param variable");
  const Declaration* declared = in.context().find(term.name).declaration;
  if (declared != nullptr && declared->space == Space::Param) {
    Operands words = parameter_registers(in, *declared);
    const auto offset = in.context().kernel_offset(*declared);
    if (!offset && !in.context().parameters_in_frame().contains(declared)) return words;
    for (std::size_t i = 0; i < words.size(); ++i) {
      words[i] = in.compute({.opcode = Opcode::Load, .type = Type::B32, .space = offset ? Space::Param : Space::Local},
                            {in.named(term)}, 4 * i);
    }
    return words;
  }
  const Operand value = in.named(term);
  if (value.width == Width::Word) return {value};
  if (value.width == Width::Predicate) return {in.select(Type::U32, value, word(1), word(0))};
  const auto [low, high] = in.unpack(value);
  return {low, high};
}

// Emits the instruction with a word for each result, and copies the words into `terms`.
void receive(Lowering& in, Opcode opcode, const std::vector<Term>& terms, const Operands& sources) {
  std::vector<Operands> received;
  Operands results;
  for (const Term& term : terms) {
    const Declaration* declared = in.context().find(term.name).declaration;
    if (declared == nullptr) in.context().refuse_undeclared(term);
    append(results, received.emplace_back(parameter_registers(in, *declared)));
  }
  in.emit({opcode}, results, sources);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const Declaration& declared = *in.context().find(terms[i].name).declaration;
    const Operands& words = received[i];
    if (in.context().parameters_in_frame().contains(&declared)) {
      for (std::size_t at = 0; at < words.size(); ++at) {
        in.emit({.opcode = Opcode::Store, .type = Type::B32, .space = Space::Local}, {},
                {in.named(terms[i]), words[at]}, 4 * at);
      }
    } else if (declared.space != Space::Param && !words.empty()) {
      const Operand value = declared.type == Type::Pred ? in.compare(Mode::Ne, Type::U32, words[0], word(0))
                            : words.size() == 2         ? in.compute({Opcode::Pack}, words)
                                                        : words[0];
      in.assign(terms[i], declared.type, value);
    }
  }
}

std::vector<Term> terms_named(const std::vector<std::string_view>& names, Position position) {
  std::vector<Term> terms;
  terms.reserve(names.size());
  for (const std::string_view name : names) terms.push_back({.name = name, .position = position});
  return terms;
}

// Lowers a call of a function that the driver provides to our instruction for it. False for any other function.
bool call_runtime(Lowering& in, std::string_view name, const std::vector<Term>& results, const Operands& words) {
  const auto pair = [&](std::size_t first) { return in.compute({Opcode::Pack}, {words[first], words[first + 1]}); };
  Operands given;
  if (name == "vprintf" && words.size() == 4) {
    given = {in.compute({Opcode::Print}, {pair(0), pair(2)})};
  } else if (name == "__assertfail" && words.size() >= 5) {
    in.emit({Opcode::AssertFail}, {}, {pair(0), pair(2), words[4]});
  } else if (name == "malloc" && words.size() == 2) {
    const auto [low, high] = in.unpack(in.compute({Opcode::Allocate}, {pair(0)}));
    given = {low, high};
  } else if (name == "free" && words.size() == 2) {
    in.emit({Opcode::Free}, {}, {pair(0)});
  } else {
    return false;
  }
  const Declaration* result = results.empty() ? nullptr : in.context().find(results[0].name).declaration;
  if (result == nullptr) return true;
  if (result->space != Space::Param)
    in.refuse(results[0], fmt::format("'{}' gives its result in a .param variable", name));
  for (std::size_t i = 0; i < given.size(); ++i)
    in.emit({Opcode::Mov, Type::B32}, {in.context().parameter_word(*result, i)}, {given[i]});
  return true;
}

void lower_call(Lowering& in) {
  in.take("uni");
  in.branch_around();
  std::size_t next = 0;
  const auto list = [&] {
    return next < in.size() && in.term(next).kind == Term::Kind::List ? in.term(next++).items : std::vector<Term>{};
  };
  const std::vector<Term> results = list();
  const Term& callee = in.term(next++);
  Operands sources;
  for (const Term& argument : list()) append(sources, words_to_pass(in, argument));
  const Operand target = in.source(callee, Type::U64);
  if (target.kind != OperandKind::Function) {
    in.term(next);  // the prototype, or the list of targets
  } else if (const ModuleContext& module = in.context().module(); !module.is_defined(target.index)) {
    if (call_runtime(in, callee.name, results, sources)) return;
  } else {
    std::size_t result_words = 0;
    for (const Term& result : results) {
      if (const Declaration* declared = in.context().find(result.name).declaration)
        result_words += divide_up(declared->bytes, 4);
    }
    const CallShape shape = module.shape_of(target.index);
    if (shape.is_kernel) throw Unsupported("starts a kernel from a kernel, which gpusim does not model");
    if (shape.argument_words != sources.size() || shape.result_words != result_words) {
      in.refuse(callee,
                fmt::format("'{}' takes {} bytes and gives {}, but this call passes {} and expects {}", callee.name,
                            4 * shape.argument_words, 4 * shape.result_words, 4 * sources.size(), 4 * result_words));
    }
  }
  sources.insert(sources.begin(), target);
  receive(in, Opcode::Call, results, sources);
}

void lower_bra(Lowering& in) {
  in.take("uni");
  FunctionContext& context = in.context();
  const BlockId target = context.block_at(in.term(0));
  if (in.guard().is_none()) return context.jump(target);
  const BlockId next = context.function().new_block();
  context.branch(in.guard(), target, next);
  context.continue_in(next);
}

// A tree of comparisons, so that lanes may diverge to different targets.
void branch_by_index(Lowering& in, Operand index, std::span<const Term> targets, std::size_t first) {
  FunctionContext& context = in.context();
  if (targets.size() == 1) return context.jump(context.block_at(targets[0]));
  const std::size_t half = targets.size() / 2;
  const BlockId below = context.function().new_block();
  const BlockId above = context.function().new_block();
  context.branch(in.compare(Mode::Lt, Type::U32, index, word(first + half)), below, above);
  context.continue_in(below);
  branch_by_index(in, index, targets.first(half), first);
  context.continue_in(above);
  branch_by_index(in, index, targets.subspan(half), first + half);
}

void lower_brx(Lowering& in) {
  in.require_any({"idx"});
  in.take("uni");
  in.branch_around();
  branch_by_index(in, in.source(0, Type::U32), in.context().branch_targets(in.term(1)), 0);
}

void end_thread(Lowering& in) { in.context().finish_block(make_instruction({Opcode::End}, {}, {})); }

void lower_ret(Lowering& in) {
  in.take("uni");
  in.branch_around();
  leave_function(in);
}

void lower_exit(Lowering& in) {
  in.branch_around();
  end_thread(in);
}

void lower_setmaxnreg(Lowering& in) {
  const bool grows = in.require_any({"inc", "dec"}) == "inc";
  in.take("sync");
  in.take("aligned");
  in.take_type();
  const std::uint64_t registers = in.immediate(0);
  std::vector<std::string>& roles = in.context().function().roles;
  if (!in.context().function().is_kernel)
    in.refuse(in.term(0), "only a kernel's own body can change its register budget");
  in.branch_around();
  in.emit({Opcode::Role}, {}, {Operand::immediate(registers)}, static_cast<std::int32_t>(roles.size()));
  roles.push_back((grows ? "up to " : "down to ") + std::to_string(registers));
}

void lower_trap(Lowering& in) { in.emit({Opcode::Trap}, {}, {}); }

}  // namespace

void enter_function(Lowering& in) {
  const Routine& routine = in.context().routine();
  if (!routine.is_kernel && !routine.parameters.empty())
    receive(in, Opcode::Arguments, terms_named(routine.parameters, routine.position), {});
  // The entry must not head a loop.
  in.context().continue_in(in.context().function().new_block());
}

void leave_function(Lowering& in) {
  const Routine& routine = in.context().routine();
  if (routine.is_kernel) return end_thread(in);
  Operands words;
  for (const Term& result : terms_named(routine.results, routine.position)) append(words, words_to_pass(in, result));
  in.context().finish_block(make_instruction({Opcode::Return}, {}, words));
}

Rules control_rules() {
  return {{"bra", lower_bra},   {"brx", lower_brx},   {"call", lower_call},  {"ret", lower_ret},
          {"exit", lower_exit}, {"trap", lower_trap}, {"brkpt", lower_trap}, {"setmaxnreg", lower_setmaxnreg}};
}

}  // namespace gpusim::isa::ptx
