#include "isa/front/ptx/warp.hpp"

#include "isa/front/ptx/special_registers.hpp"

namespace gpusim::isa::ptx {
namespace {

// Adds the member mask, unless it names the whole warp or the form has none.
Operands with_members(Lowering& in, Operands sources, std::size_t index) {
  if (!in.take("sync")) return sources;
  const Operand members = in.source(index, Type::U32);
  if (members != word(~0U)) sources.push_back(members);
  return sources;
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
  const Operands sources = with_members(in, {in.source(1, Type::Pred)}, 2);
  if (in.take("ballot")) return in.emit_result({Opcode::Ballot}, sources);
  in.emit_result(
      {.opcode = Opcode::Vote, .mode = in.take_mode({{"any", Mode::Any}, {"all", Mode::All}, {"uni", Mode::Same}})},
      sources);
}

void lower_match(Lowering& in) {
  const Operation operation{
      .opcode = Opcode::Match, .type = in.take_type(), .mode = in.take_mode({{"any", Mode::Any}, {"all", Mode::All}})};
  in.emit(operation, flagged_results(in), with_members(in, {in.source(1, operation.type)}, 2));
}

void lower_redux(Lowering& in) {
  const Mode mode = in.take_mode({{"add", Mode::Add},
                                  {"min", Mode::Min},
                                  {"max", Mode::Max},
                                  {"and", Mode::And},
                                  {"or", Mode::Or},
                                  {"xor", Mode::Xor}});
  const Type type = in.take_type();
  in.emit_result({.opcode = Opcode::Reduce, .type = type, .mode = mode}, with_members(in, {in.source(1, type)}, 2));
}

void lower_activemask(Lowering& in) {
  in.take_type();
  in.emit_result({Opcode::Ballot}, {Operand::boolean(true)});
}

// The lowest lane is elected.
void lower_elect(Lowering& in) {
  const Operand members = in.compute({Opcode::Ballot}, with_members(in, {Operand::boolean(true)}, 1));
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
