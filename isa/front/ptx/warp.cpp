#include "isa/front/ptx/warp.hpp"

#include "isa/front/ptx/special_registers.hpp"

namespace gpusim::isa::ptx {
namespace {

// Takes .sync, and with it the member mask, unless that names the whole warp.
void take_members(Lowering& in, std::size_t index, Operation& operation, Operands& sources) {
  if (!in.take("sync")) return;
  operation.flags.set(Flag::Sync);
  if (const Operand members = in.source(index, Type::U32); members != word(~0U)) sources.push_back(members);
}

void emit_among_members(Lowering& in, Operation operation, Operand value) {
  Operands sources{value};
  take_members(in, 2, operation, sources);
  in.emit_result(operation, sources);
}

Operands flagged_results(Lowering& in) {
  const auto [value, flag] = in.sides(in.term(0));
  Operands results{in.result(value, Type::U32)};
  if (!flag.is_sink()) results.push_back(in.result(flag, Type::Pred));
  return results;
}

void lower_shfl(Lowering& in) {
  const Mode mode = in.take_mode({{"idx", Mode::Index}, {"up", Mode::Up}, {"down", Mode::Down}, {"bfly", Mode::Xor}});
  const Type type = in.take_type();
  const std::size_t sources = in.take("sync") ? 4 : 3;
  in.emit({.opcode = Opcode::Shuffle, .mode = mode}, flagged_results(in), in.sources(1, sources, type));
}

void lower_vote(Lowering& in) {
  in.take_type();
  const Operand holds = in.source(1, Type::Pred);
  if (in.take("ballot")) return emit_among_members(in, {Opcode::Ballot}, holds);
  const Mode mode = in.take_mode({{"any", Mode::Any}, {"all", Mode::All}, {"uni", Mode::Same}});
  emit_among_members(in, {.opcode = Opcode::Vote, .mode = mode}, holds);
}

void lower_match(Lowering& in) {
  Operation operation{
      .opcode = Opcode::Match, .type = in.take_type(), .mode = in.take_mode({{"any", Mode::Any}, {"all", Mode::All}})};
  Operands sources{in.source(1, operation.type)};
  take_members(in, 2, operation, sources);
  in.emit(operation, flagged_results(in), sources);
}

void lower_redux(Lowering& in) {
  const Mode mode = in.take_mode({{"add", Mode::Add},
                                  {"min", Mode::Min},
                                  {"max", Mode::Max},
                                  {"and", Mode::And},
                                  {"or", Mode::Or},
                                  {"xor", Mode::Xor}});
  const Type type = in.take_type();
  emit_among_members(in, {.opcode = Opcode::Reduce, .type = type, .mode = mode}, in.source(1, type));
}

void lower_activemask(Lowering& in) {
  in.take_type();
  in.emit_result({Opcode::Ballot}, {Operand::boolean(true)});
}

// The lowest lane is elected.
void lower_elect(Lowering& in) {
  Operation ballot{Opcode::Ballot};
  Operands sources{Operand::boolean(true)};
  take_members(in, 1, ballot, sources);
  const Operand members = in.compute(ballot, sources);
  const Operand leader = in.u32(Opcode::LeadingZeros, {in.u32(Opcode::BitReverse, {members})});
  const auto [lane, elected] = in.sides(in.term(0));
  in.assign(lane, Type::U32, leader);
  in.assign(elected, Type::Pred, in.compare(Mode::Eq, Type::U32, leader, special_register(in, "%laneid")));
}

}  // namespace

Rules warp_rules() {
  return {{"shfl", lower_shfl},   {"vote", lower_vote},   {"match", lower_match},
          {"redux", lower_redux}, {"elect", lower_elect}, {"activemask", lower_activemask}};
}

}  // namespace gpusim::isa::ptx
