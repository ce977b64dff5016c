#include "isa/front/sass/warp.hpp"

#include "isa/ir/address_space.hpp"

namespace gpusim::isa::sass {
namespace {

// For a result that may be a uniform register.
void write_agreed(Translation& in, Term& result, const Operand& value) {
  const bool is_uniform = result.kind == TermKind::Uniform || result.kind == TermKind::UniformPredicate;
  in.write(result, is_uniform && value.is_register() && !result.is_zero() ? in.from_first_lane(value) : value);
}

void shuffle_lanes(Translation& in) {
  const Mode mode =
      in.require_one<Mode>({{"IDX", Mode::Index}, {"UP", Mode::Up}, {"DOWN", Mode::Down}, {"BFLY", Mode::Xor}});
  Term &in_range = in.next(), &result = in.next();
  const auto [value, found] =
      in.compute_two({.opcode = Opcode::Shuffle, .mode = mode}, {in.source(), in.source(), in.source()});
  in.write(result, value);
  in.write(in_range, found);
}

void vote_lanes(Translation& in) {
  const Mode mode = in.require_one<Mode>({{"ANY", Mode::Any}, {"ALL", Mode::All}, {"EQ", Mode::Same}});
  Term* ballot = in.peek().is_predicate() ? nullptr : &in.next();
  Term& outcome = in.next();
  const Operand votes = in.predicate_source();
  if (ballot != nullptr) write_agreed(in, *ballot, in.compute({Opcode::Ballot}, {votes}));
  write_agreed(in, outcome, outcome.is_zero() ? votes : in.compute({.opcode = Opcode::Vote, .mode = mode}, {votes}));
}

void match_lanes(Translation& in) {
  const Operation operation{Opcode::Match,
                            in.take("U64") ? Type::U64 : Type::U32,
                            {},
                            in.require_one<Mode>({{"ANY", Mode::Any}, {"ALL", Mode::All}})};
  Term* all_agree = in.next_if_predicate();
  Term& result = in.next();
  const auto [lanes, agree] = in.compute_two(operation, {in.source(width_of(operation.type))});
  in.write(result, lanes);
  if (all_agree != nullptr) in.write(*all_agree, agree);
}

void reduce_lanes(Translation& in) {
  using enum Mode;
  const Mode mode =
      in.take_one<Mode>({{"SUM", Add}, {"MIN", Min}, {"MAX", Max}, {"OR", Or}, {"XOR", Xor}}).value_or(And);
  Term& result = in.next();
  write_agreed(in, result,
               in.compute({Opcode::Reduce, in.take("S32") ? Type::I32 : Type::U32, {}, mode}, {in.source()}));
}

// The predicate says in which lanes the register differs from the first lane's; .OR adds those to it.
void to_uniform(Translation& in) {
  Term* differs = in.next_if_predicate();
  Term& result = in.next();
  const Operand value = in.source(), first = in.from_first_lane(value);
  // A step of its own, so that the lane is chosen among those whose guard holds.
  const Operand copy = in.scalar_temporary(Width::Word);
  in.emit({Opcode::Mov, Type::B32}, {copy}, {first});
  in.write(result, copy);
  if (differs == nullptr) return;
  const Operand before = in.take("OR") ? in.predicate(*differs) : Operand::boolean(false);
  in.write(*differs, in.combine(Opcode::Or, in.compare(Mode::Ne, Type::U32, value, first), before));
}

void elect_lane(Translation& in) {
  Term &is_leader = in.next(), &leader = in.next();
  const Operand candidates = in.compute({Opcode::Ballot}, {in.predicate_source()});
  const Operand lowest = in.u32(Opcode::LeadingZeros, {in.u32(Opcode::BitReverse, {candidates})});
  in.write(is_leader, in.compare(Mode::Eq, Type::U32, in.special(Special::Lane), lowest));
  write_agreed(in, leader, lowest);
}

Operand special_register(Translation& in, const std::string& name) {
  static const std::map<std::string_view, Special> kDirect{
      {"SR_TID.X", Special::ThreadX},  {"SR_TID.Y", Special::ThreadY},  {"SR_TID.Z", Special::ThreadZ},
      {"SR_CTAID.X", Special::BlockX}, {"SR_CTAID.Y", Special::BlockY}, {"SR_CTAID.Z", Special::BlockZ},
      {"SR_LANEID", Special::Lane},    {"SR_VIRTUALSMID", Special::Sm}, {"SR_CgaCtaId", Special::ClusterRank}};
  constexpr std::uint32_t kWarpSlots = 64;
  const auto from_lane = [&](std::uint32_t bits) {
    return in.u32(Opcode::ShiftLeft, {word(bits), in.special(Special::Lane)});
  };
  if (const auto found = kDirect.find(name); found != kDirect.end()) return in.special(found->second);
  if (name == "SR_CLOCKLO" || name == "SR_GLOBALTIMERLO") return low(in.special(Special::Clock));
  if (name == "SR_CLOCKHI" || name == "SR_GLOBALTIMERHI") return high(in.special(Special::Clock));
  if (name == "SR_EQMASK") return from_lane(1);
  if (name == "SR_GEMASK" || name == "SR_GTMASK") return from_lane(name == "SR_GEMASK" ? ~0U : ~1U);
  if (name == "SR_LTMASK" || name == "SR_LEMASK")
    return in.u32(Opcode::Not, {from_lane(name == "SR_LTMASK" ? ~0U : ~1U)});
  // Both have their count of warps from bit 8.
  if (name == "SR_VIRTID") return in.u32(Opcode::ShiftLeft, {in.special(Special::Warp), word(8)});
  if (name == "SR_VIRTCFG") return word(kWarpSlots << 8);
  if (name == "SR_SMEMSZ") return in.constants.all_shared_bytes(in);
  if (name == "SR_SWINHI") return word(window_base(Space::Shared) >> 32);
  if (name == "SRZ" || name == "SR_SWINLO" || name == "SR_LMEMHIOFF") return word(0);
  throw Unknown("the special register " + name);
}

void read_special_register(Translation& in) {
  Term& result = in.next();
  write_agreed(in, result, special_register(in, in.next().text));
}

void read_special_pair(Translation& in) {
  if (in.take("32")) return read_special_register(in);
  Term& result = in.next();
  const std::string& name = in.next().text;
  if (name != "SRZ" && name != "SR_CLOCKLO" && name != "SR_GLOBALTIMERLO")
    throw Unknown("the special register " + name);
  in.write(result, name == "SRZ" ? Operand::immediate(0, Width::Pair) : in.special(Special::Clock));
}

}  // namespace

Rules warp_rules() {
  using enum CostClass;
  return {{"SHFL", {shuffle_lanes, Shuffle}},
          {"VOTE", {vote_lanes, Vote}},
          {"VOTEU", {vote_lanes, Vote}},
          {"MATCH", {match_lanes, Match}},
          {"REDUX", {reduce_lanes, Reduce}},
          {"R2UR", {to_uniform, Lane}},
          {"ELECT", {elect_lane, Vote}},
          {"S2R", {read_special_register, Special}},
          {"S2UR", {read_special_register, Special}},
          {"CS2R", {read_special_pair, Logic}}};
}

}  // namespace gpusim::isa::sass
