#include "isa/front/sass/control.hpp"

#include <algorithm>

namespace gpusim::isa::sass {
namespace {

// The guard, and the predicate that some forms have beside it.
Operand condition_of(Translation& in) {
  const Operand guard = in.take_guard();
  Term* also = in.next_if_predicate();
  return also != nullptr ? in.combine(Opcode::And, guard, in.predicate(*also)) : guard;
}

Operand lane_mask(Translation& in) {
  Term& term = in.next();
  const bool inverts = std::exchange(term.invert, false);
  const Operand mask = in.read(term);
  return inverts ? in.u32(Opcode::Not, {mask}) : mask;
}

void go_to_label(Translation& in, const Operand& condition) {
  const Term* label = in.next_if(TermKind::Number);
  if (label == nullptr) in.refuse();
  in.flow = {label->bits, condition != Operand::boolean(true)};
  in.flow.continues ? in.emit({Opcode::Branch}, {}, {condition}) : in.emit({Opcode::Jump}, {}, {});
}

// .DIV and .CONV test whether the lanes of a mask are all here, and take the whole warp one way; so does .U.
void branch(Translation& in) {
  Operand condition = condition_of(in);
  if (const std::optional<bool> if_together = in.take_one<bool>({{"CONV", true}, {"DIV", false}})) {
    const Operand members = in.left() > 1 ? lane_mask(in) : word(~0U);
    const Operand together = in.compute({Opcode::Converged}, {members, condition});
    condition = *if_together ? together : inverted(together);
  } else if (in.take("U")) {
    condition = in.compute({.opcode = Opcode::Vote, .mode = in.take("ANY") ? Mode::Any : Mode::All}, {condition});
  }
  go_to_label(in, condition);
}

// A pair of registers, plus `base` and any offset that follows.
void go_to_register(Translation& in, std::uint64_t base) {
  const Operand condition = condition_of(in);
  Operand address = in.source(Width::Pair);
  if (const Term* offset = in.next_if(TermKind::Number)) base += offset->bits;
  if (base != 0) address = in.compute({Opcode::Add, Type::U64}, {address, Operand::immediate(base, Width::Pair)});
  in.flow.continues = condition != Operand::boolean(true);
  in.emit({Opcode::JumpTo}, {}, {address, condition});
}

void branch_indirectly(Translation& in) { go_to_register(in, in.address + kInstructionBytes); }
void jump_indirectly(Translation& in) { go_to_register(in, 0); }

// The code keeps the return address itself, so a call and a return are only jumps.
void call(Translation& in) {
  in.ignore({"REL", "ABS", "NOINC"});
  in.left() == (in.peek().is_predicate() ? 2 : 1) && in.peek().kind != TermKind::Register
      ? go_to_label(in, condition_of(in))
      : go_to_register(in, 0);
  in.flow.continues = true;
}

void return_to_caller(Translation& in) {
  in.ignore({"REL", "ABS", "NODEC"});
  go_to_register(in, 0);
}

void load_address(Translation& in) {
  Term& result = in.next();
  in.write(result, in.left() > 0 ? in.source(Width::Pair) : Operand::immediate(in.address, Width::Pair));
}

void exit_lanes(Translation& in) {
  in.ignore({"NO_ATEXIT"});
  const Operand condition = condition_of(in);
  in.flow.continues = condition != Operand::boolean(true);
  in.emit({Opcode::Exit}, {}, {condition});
}

void trap(Translation& in) {
  if (!in.take("TRAP")) in.refuse();
  if (in.left() > 0) in.number();
  in.emit({Opcode::Trap}, {}, {});
}

// Where the lanes will meet is a hint that gpusim does not need.
void set_convergence(Translation& in) {
  Term& barrier = in.next();
  in.write(barrier, in.compute({Opcode::Ballot}, {Operand::boolean(true)}));
  in.number();
}

Operand convergence_barrier(Translation& in) {
  if (in.peek().kind != TermKind::Barrier) in.refuse();
  return in.source();
}

void wait_to_converge(Translation& in) {
  const Operand barrier = convergence_barrier(in);
  in.emit({Opcode::Rejoin}, {barrier}, {barrier});
}

void break_out(Translation& in) {
  const Operand condition = condition_of(in), barrier = convergence_barrier(in);
  in.emit({Opcode::Leave}, {barrier}, {barrier, condition});
}

void move_convergence(Translation& in) {
  in.ignore({"32", "PQUAD"});
  Term &result = in.next(), &source = in.next();
  const Operand value = in.read(source);
  in.write(result, value);
  if (in.take("CLEAR")) in.write(source, word(0));
}

// ptxas uses the register for return addresses as a spare pair.
void move_return_pc(Translation& in) {
  const auto half_named = [&](const Term& term) {
    if (term.text != "Rpc.LO" && term.text != "Rpc.HI") in.refuse();
    return kReturnPc + (term.text == "Rpc.HI" ? 1 : 0);
  };
  if (!in.take("32")) in.refuse();
  Term &result = in.next(), &source = in.next();
  if (result.kind != TermKind::Name)
    return in.write(result, in.read_register(Bank::Vector, half_named(source), Width::Word));
  in.write_register(Operand::physical(Bank::Vector, half_named(result)), in.read(source));
}

void sync_warp(Translation& in) {
  const Opcode opcode =
      in.take_one<Opcode>({{"COLLECTIVE", Opcode::BeginCollective}, {"EXCLUSIVE", Opcode::SyncGroups}})
          .value_or(Opcode::SyncLanes);
  in.emit({opcode}, {}, {in.take("ALL") ? word(~0U) : lane_mask(in)});
  if (opcode == Opcode::BeginCollective) in.number();
}

template <Opcode Kind>
void without_operands(Translation& in) {
  in.emit({Kind}, {}, {});
}

// gpusim does not count the time, but other lanes get their chance.
void sleep(Translation& in) {
  in.ignore({"WARP", "RAND", "SYNCS"});
  in.source();
  in.emit({Opcode::Yield}, {}, {});
}

// One register given twice has the barrier in its low bits and the count from bit 16.
void block_barrier(Translation& in) {
  in.ignore({"DEFER_BLOCKING"});
  Operation operation{in.require_one<Opcode>(
      {{"SYNC", Opcode::Barrier}, {"ARV", Opcode::BarrierArrive}, {"RED", Opcode::BarrierReduce}})};
  std::vector<Operand> sources{in.source()};
  sources.push_back(in.left() > 0 && !in.peek().is_predicate() ? in.source() : word(0));
  if (sources[0].is_register() && sources[0] == sources[1])
    sources[1] = in.u32(Opcode::ShiftRight, {sources[0], word(16)});
  if (sources[0].is_register()) sources[0] = in.u32(Opcode::And, {sources[0], word(kBarriers - 1)});
  std::vector<Operand> results;
  if (operation.opcode == Opcode::BarrierReduce) {
    operation.mode = in.require_one<Mode>({{"POPC", Mode::Count}, {"AND", Mode::All}, {"OR", Mode::Any}});
    sources.insert(sources.begin(), in.predicate_source());
    results.push_back(Operand::physical(Bank::Vector, kBarrierResult));
  }
  in.emit(operation, results, sources);
}

void barrier_result(Translation& in) {
  if (!in.take("RESULT")) in.refuse();
  const Operand value = Operand::physical(Bank::Vector, kBarrierResult);
  in.write(in.next(), value);
  if (Term* holds = in.next_if_predicate()) in.write(*holds, in.compare(Mode::Ne, Type::U32, value, word(0)));
}

void fence(Translation& in) {
  in.ignore({"SC", "ALL", "GPU", "SYS", "VC"});
  in.emit({in.take("CTA") || in.take("SM") ? Opcode::Order : Opcode::Fence}, {}, {});
}

// DEPBAR.LE SB0, 0x1, {2,1}: counter 0 to at most 1, and those in braces to zero.
void wait_for_counter(Translation& in) {
  const auto counter_of = [&](char digit) {
    if (digit < '0' || digit >= '0' + kDependenceCounters) in.refuse();
    return static_cast<std::uint8_t>(digit - '0');
  };
  if (in.take("LE")) {
    const std::string& name = in.next().text;
    in.control.partial_counter = counter_of(name.size() == 3 && name.starts_with("SB") ? name[2] : ' ');
    in.control.partial_keeps = std::min<std::uint32_t>(in.number(), UINT8_MAX);
  }
  for (const char c : in.left() > 0 ? in.next().text : "") {
    if (c != '{' && c != ',' && c != '}') in.control.wait_mask |= 1U << counter_of(c);
  }
}

void nothing(Translation&) {}

// The device runtime's functions take their arguments from R4 on, and give their results there.
Operand argument(Translation& in, std::uint32_t index, Width width = Width::Pair) {
  return in.read_register(Bank::Vector, 4 + index, width);
}

template <Opcode Kind>
void runtime_function(Translation& in) {
  std::vector<Operand> sources{argument(in, 0)};
  if (Kind == Opcode::Print || Kind == Opcode::AssertFail) sources.push_back(argument(in, 2));
  if (Kind == Opcode::AssertFail) sources.push_back(argument(in, 4, Width::Word));
  if (!accepts_results(Kind, 1)) return static_cast<void>(in.emit({Kind}, {}, sources));
  const Operand value = in.compute({Kind}, sources);
  in.write_register(Operand::physical(Bank::Vector, 4, value.width), value);
}

}  // namespace

Rules control_rules() {
  using enum CostClass;
  return {{"BRA", {branch, Branch}},
          {"JMP", {branch, Branch}},
          {"BRX", {branch_indirectly, Branch}},
          {"BRXU", {branch_indirectly, Branch}},
          {"JMX", {jump_indirectly, Branch}},
          {"JMXU", {jump_indirectly, Branch}},
          {"CALL", {call, Branch}},
          {"RET", {return_to_caller, Branch}},
          {"LEPC", {load_address, Logic}},
          {"EXIT", {exit_lanes, Exit}},
          {"BPT", {trap, Wait}},
          {"BSSY", {set_convergence, Mask}},
          {"BSYNC", {wait_to_converge, Branch}},
          {"BREAK", {break_out, Mask}},
          {"BMOV", {move_convergence, Lane}},
          {"RPCMOV", {move_return_pc, Logic}},
          {"WARPSYNC", {sync_warp, Branch}},
          {"ENDCOLLECTIVE", {without_operands<Opcode::EndCollective>, Branch}},
          {"YIELD", {without_operands<Opcode::Yield>, Branch}},
          {"NANOSLEEP", {sleep, Branch}},
          {"BAR", {block_barrier, Barrier}},
          {"B2R", {barrier_result, Special}},
          {"UCGABAR_ARV", {without_operands<Opcode::ClusterArrive>, Barrier}},
          {"UCGABAR_WAIT", {without_operands<Opcode::ClusterWait>, Barrier}},
          {"MEMBAR", {fence, Wait}},
          {"DEPBAR", {wait_for_counter, Wait}},
          {"NOP", {nothing, Wait}},
          {"ERRBAR", {nothing, Wait}},
          {"CGAERRBAR", {nothing, Wait}},
          // griddepcontrol: here a grid starts only once the one before it has ended.
          {"ACQBULK", {nothing, Wait}},
          {"PREEXIT", {nothing, Wait}},
          {"vprintf", {runtime_function<Opcode::Print>, Wait}},
          {"__assertfail", {runtime_function<Opcode::AssertFail>, Wait}},
          {"malloc", {runtime_function<Opcode::Allocate>, Wait}},
          {"free", {runtime_function<Opcode::Free>, Wait}}};
}

}  // namespace gpusim::isa::sass
