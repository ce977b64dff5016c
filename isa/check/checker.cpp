#include "isa/check/checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "isa/check/equalities.hpp"
#include "isa/check/wgmma_watch.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/ir/values.hpp"
#include "isa/support/error.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::isa {
namespace {

using Kind = Symbol::Kind;
using Symbols = std::vector<Symbol>;

constexpr Symbol kLaneBit{Kind::LaneBit};

Symbol register_symbol(Bank bank, std::uint32_t index) {
  return {Kind::Register, static_cast<std::uint32_t>(bank), index};
}

Symbol symbol_of(const Operand& word) {
  switch (word.kind) {
    case OperandKind::Register: return register_symbol(word.bank, word.index);
    case OperandKind::Value: return {Kind::Value, 0, word.index};
    case OperandKind::Constant: return {Kind::Constant, static_cast<std::uint32_t>(word.space), word.bits};
    case OperandKind::Immediate: return {Kind::Immediate, 0, word.bits};
    default: return {Kind::Special, static_cast<std::uint32_t>(word.kind), word.index};
  }
}

Symbols words_of(std::span<const Operand> operands) {
  Symbols words;
  for (const Operand& operand : operands) {
    for (int word = 0; word < operand.words(); ++word) words.push_back(symbol_of(word_of(operand, word)));
  }
  return words;
}

Symbols memory_words(Kind kind, std::uint32_t group, std::uint64_t address, std::size_t count) {
  Symbols words;
  for (std::size_t i = 0; i < count; ++i) words.push_back({kind, group, address + 4 * i});
  return words;
}

struct Copy {
  Symbols to;
  Symbols from;
};

// Whatever only moves words about, or makes them from nothing: the allocator is free to add and drop these.
std::optional<Copy> as_copy(const Instruction& instruction) {
  const SourceList& sources = instruction.sources;
  Copy copy{words_of(instruction.results), words_of(sources)};
  const Kind slot = instruction.space == Space::Shared ? Kind::SharedWord : Kind::FrameWord;
  switch (instruction.opcode) {
    case Opcode::Swap: return copy;
    case Opcode::Mov:
      return is_plain_move(instruction) && !reads_clock(instruction) ? std::optional(copy) : std::nullopt;
    case Opcode::Spill: return Copy{memory_words(slot, 0, instruction.offset, copy.from.size()), copy.from};
    case Opcode::Reload: return Copy{copy.to, memory_words(slot, 0, instruction.offset, copy.to.size())};
    case Opcode::WriteLane:
      return Copy{{{Kind::SpillLane, instruction.results[0].index, sources[1].bits}}, {copy.from[0]}};
    case Opcode::ReadLane: return Copy{copy.to, {{Kind::SpillLane, sources[0].index, sources[1].bits}}};
    case Opcode::Load: {
      const bool is_fixed = is_read_only(instruction.space) && sources[0].is_immediate();
      if (!is_fixed || bits_of(instruction.type) < 32 || !instruction.guard.is_none()) return std::nullopt;
      return Copy{copy.to, memory_words(Kind::Constant, static_cast<std::uint32_t>(instruction.space),
                                        sources[0].bits + instruction.offset, copy.to.size())};
    }
    default: return std::nullopt;
  }
}

// The allocator may also add a commit, and a wait for every group.
bool serialises(const Instruction& instruction) {
  return instruction.origin == 0 &&
         (instruction.opcode == Opcode::WgmmaCommit ||
          (instruction.opcode == Opcode::WgmmaWait && instruction.sources[0] == Operand::immediate(0)));
}

// Where the lane is in the reference: at an instruction that is no copy or jump.
struct Place {
  BlockId block = kEntryBlock;
  std::size_t index = 0;
  auto operator<=>(const Place&) const = default;
};

struct Lane {
  Place place;
  const Instruction* parked_by = nullptr;
  Equalities facts;
  WgmmaWatch products;
};

class Checker {
 public:
  Checker(const Program& program, const Function& reference, const Function& allocated,
          const std::function<int(const Instruction&, Bank)>& clobbers, int caller_saved)
      : program_(program),
        reference_(reference),
        allocated_(allocated),
        clobbers_(clobbers),
        caller_saved_(caller_saved) {}

  void run() {
    Lane lane;
    for (const std::uint32_t index : callers_registers())
      lane.facts.put(register_symbol(Bank::Vector, index), lane.facts.set_of({Kind::CallersRegister, 0, index}));
    skip_copies(lane);
    arrive(kEntryBlock, std::move(lane));
    while (!pending_.empty()) {
      const Key key = pending_.extract(pending_.begin()).value();
      follow(std::get<BlockId>(key), 0, known_[key]);
    }
  }

 private:
  using Key = std::tuple<BlockId, Place, const Instruction*>;

  std::set<std::uint32_t> callers_registers() const {
    std::set<std::uint32_t> registers;
    if (allocated_.is_kernel) return registers;
    for_each_instruction(allocated_, [&](const Instruction& instruction) {
      for (const Symbol& written : words_of(instruction.results)) {
        if (written.group == static_cast<std::uint32_t>(Bank::Vector) &&
            std::cmp_greater_equal(written.index, caller_saved_))
          registers.insert(written.index);
      }
    });
    return registers;
  }

  void arrive(BlockId block, Lane lane) {
    lane.facts.normalise();
    const Key key{block, lane.place, lane.parked_by};
    const auto [entry, is_new] = known_.try_emplace(key, lane);
    if (is_new || entry->second.facts.intersect(lane.facts)) pending_.insert(key);
    if (entry->second.products.merge(lane.products)) pending_.insert(key);
  }

  const Instruction& expected(const Lane& lane) const {
    return reference_.blocks[lane.place.block].instructions[lane.place.index];
  }

  // Runs the reference's copies and jumps. A loop of nothing else leaves the lane at one of its jumps.
  void skip_copies(Lane& lane) const {
    for (std::size_t jumps = 0; jumps <= reference_.blocks.size();) {
      const Instruction& next = expected(lane);
      if (next.opcode == Opcode::Jump) {
        lane.place = {reference_.blocks[lane.place.block].successors[0], 0};
        ++jumps;
      } else if (const std::optional<Copy> copy = as_copy(next)) {
        apply(*copy, lane);
        ++lane.place.index;
      } else {
        return;
      }
    }
  }

  static void apply(const Copy& copy, Lane& lane) {
    std::vector<Equalities::Set> sets;
    for (const Symbol& from : copy.from) sets.push_back(lane.facts.set_of(from));
    for (std::size_t i = 0; i < copy.to.size(); ++i) lane.facts.put(copy.to[i], sets[i]);
  }

  [[noreturn]] void fail(const Instruction& at, const std::string& problem) const {
    throw InternalError(fmt::format("the allocation of '{}' is wrong at `{}` ({}): {}", plain_name(allocated_.name),
                                    print_instruction(program_, allocated_, at), describe(program_, at.location),
                                    problem));
  }

  void follow(BlockId block, std::size_t start, Lane lane) {
    const std::vector<Instruction>& code = allocated_.blocks[block].instructions;
    for (std::size_t at = start; at < code.size(); ++at) {
      const Instruction& instruction = code[at];
      if (skips_branch(instruction, lane)) return follow_both_sides(block, at, lane);
      require_convention(instruction);
      if (lane.parked_by == nullptr) watch_products(instruction, lane);
      if (is_terminator(instruction)) break;
      clobber_spill_lanes(instruction, lane);
      if (lane.parked_by != nullptr) {
        step_parked(instruction, lane);
      } else if (instruction.opcode == Opcode::Park || instruction.opcode == Opcode::Exit) {
        std::optional<Lane> leaving = split(instruction, instruction.sources.back(), lane);
        if (instruction.opcode == Opcode::Park) leave_exec(block, at, leaving ? std::move(*leaving) : lane);
        if (instruction.opcode == Opcode::Exit && expected(leaving ? *leaving : lane).opcode != Opcode::End)
          fail(instruction, "it ends a lane that has work left");
        if (!leaving) return;
        for (const Symbol& mask : words_of(instruction.results)) lane.facts.forget(mask);
      } else {
        step_active(instruction, lane);
      }
    }
    leave_block(block, std::move(lane));
  }

  void require_convention(const Instruction& instruction) const {
    const Opcode opcode = instruction.opcode;
    if (opcode != Opcode::Call && opcode != Opcode::Return && opcode != Opcode::Arguments) return;
    const std::vector<Operand> sent(instruction.sources.begin() + (opcode == Opcode::Call ? 1 : 0),
                                    instruction.sources.end());
    for (const Symbols& words : {words_of(sent), words_of(instruction.results)}) {
      for (std::uint32_t i = 0; i < words.size(); ++i) {
        if (words[i] != register_symbol(Bank::Vector, i))
          fail(instruction, "its operands are not in the first vector registers");
      }
    }
  }

  void watch_products(const Instruction& instruction, Lane& lane) const {
    if (const std::optional<std::uint32_t> touched = lane.products.touched_by(instruction))
      fail(instruction, fmt::format("a wgmma may have v{} in flight", *touched));
    lane.products.step(instruction);
  }

  // A branch may be dropped where its sides have become the same code, so that code must be right for both.
  bool skips_branch(const Instruction& instruction, const Lane& lane) const {
    if (lane.parked_by != nullptr || expected(lane).opcode != Opcode::Branch || instruction.opcode == Opcode::Jump)
      return false;
    return instruction.origin != 0 && instruction.origin != expected(lane).origin && !as_copy(instruction);
  }

  void follow_both_sides(BlockId block, std::size_t at, const Lane& lane) {
    if (++skipped_branches_ > reference_.blocks.size())
      fail(allocated_.blocks[block].instructions[at], "the lane should be in a loop");
    for (const BlockId side : reference_.blocks[lane.place.block].successors) {
      Lane taken = lane;
      taken.place = {side, 0};
      skip_copies(taken);
      follow(block, at, std::move(taken));
    }
    --skipped_branches_;
  }

  void leave_exec(BlockId block, std::size_t at, Lane lane) {
    lane.parked_by = &allocated_.blocks[block].instructions[at];
    lane.facts.forget_range(kLaneBit, {Kind::LaneBit, 1});
    mark_lane_bit(*lane.parked_by, lane);
    follow(block, at + 1, std::move(lane));
  }

  static void mark_lane_bit(const Instruction& park, Lane& lane) {
    std::uint64_t word = 0;
    for (const Symbol& mask : words_of(park.results))
      lane.facts.put(mask, lane.facts.set_of({Kind::LaneBit, 0, word++}));
  }

  static bool holds_lane_bit(const Operand& mask, Lane& lane) {
    std::uint64_t word = 0;
    return std::ranges::all_of(words_of({&mask, 1}), [&](const Symbol& symbol) {
      return lane.facts.are_equal(symbol, {Kind::LaneBit, 0, word++});
    });
  }

  // Gives the lane for which the condition holds, and leaves the other; nothing if it holds always.
  std::optional<Lane> split(const Instruction& instruction, const Operand& condition, Lane& lane) const {
    const Instruction& branch = expected(lane);
    if (instruction.origin == 0 || branch.opcode == Opcode::End) {
      if (condition != Operand::boolean(true)) fail(instruction, "no branch of the reference decides it");
      return std::nullopt;
    }
    require_next(instruction, lane);
    require_equal(instruction, {&condition, 1}, {branch.sources.data(), 1}, lane);
    const bool is_inverted =
        condition.is_immediate() ? condition != branch.sources[0] : condition.negate != branch.sources[0].negate;
    const EdgeList& sides = reference_.blocks[lane.place.block].successors;
    Lane holding = lane;
    holding.place = {sides[is_inverted ? 1 : 0], 0};
    lane.place = {sides[is_inverted ? 0 : 1], 0};
    skip_copies(holding);
    skip_copies(lane);
    return holding;
  }

  void leave_block(BlockId block, Lane lane) {
    const Instruction& last = allocated_.blocks[block].instructions.back();
    const EdgeList& successors = allocated_.blocks[block].successors;
    if (lane.parked_by != nullptr && successors.empty()) fail(last, "a lane is still parked");
    if (lane.parked_by != nullptr || last.opcode == Opcode::Jump) {
      for (const BlockId successor : successors) arrive(successor, lane);
    } else if (last.opcode == Opcode::Branch && last.sources[0].kind == OperandKind::Exec) {
      arrive(successors[last.sources[0].negate ? 1 : 0], std::move(lane));
    } else if (last.opcode == Opcode::Branch) {
      std::optional<Lane> taken = split(last, last.sources[0], lane);
      if (taken) arrive(successors[0], std::move(*taken));
      arrive(successors[taken ? 1 : 0], std::move(lane));
    } else {
      if (expected(lane).opcode != last.opcode) fail(last, "the lane has work left");
      require_equal(last, last.sources, expected(lane).sources, lane);
      for (const std::uint32_t index : callers_registers()) {
        if (!lane.facts.are_equal(register_symbol(Bank::Vector, index), {Kind::CallersRegister, 0, index}))
          fail(last, fmt::format("the caller's v{} is not restored", index));
      }
    }
  }

  // A write to a vector register destroys the scalars that are spilled in its lanes, and a write_lane may destroy this
  // lane's own word.
  static void clobber_spill_lanes(const Instruction& instruction, Lane& lane) {
    for (const Operand& result : instruction.results) {
      if (result.bank != Bank::Vector) continue;
      if (instruction.opcode == Opcode::WriteLane) return lane.facts.forget(symbol_of(result));
      lane.facts.forget_range({Kind::SpillLane, result.index}, {Kind::SpillLane, result.index + result.words()});
    }
  }

  void clobber(const Instruction& call, Lane& lane) const {
    lane.facts.forget_if([&](const Symbol& symbol) {
      if (symbol.kind == Kind::SpillLane) return std::cmp_less(symbol.group, clobbers_(call, Bank::Vector));
      const auto bank = static_cast<Bank>(symbol.group);
      return symbol.kind == Kind::Register && (lane.parked_by == nullptr || is_per_wave(bank)) &&
             std::cmp_less(symbol.index, clobbers_(call, bank));
    });
  }

  // Only what ignores EXEC touches a parked lane.
  void step_parked(const Instruction& instruction, Lane& lane) const {
    if (instruction.opcode == Opcode::Call) return clobber(instruction, lane);
    const bool is_own = (instruction.opcode == Opcode::Resume || instruction.opcode == Opcode::Park) &&
                        holds_lane_bit(instruction.sources[0], lane);
    if (is_own && instruction.opcode == Opcode::Park) return mark_lane_bit(instruction, lane);
    if (is_own) lane.parked_by = nullptr;
    const bool saves_scalar = instruction.opcode == Opcode::Spill && is_per_wave(instruction.sources[0].bank);
    if (!is_scalar(instruction) && !saves_scalar && instruction.opcode != Opcode::WriteLane) return;
    if (const std::optional<Copy> copy = as_copy(instruction)) return apply(*copy, lane);
    for (const Symbol& written : words_of(instruction.results)) lane.facts.forget(written);
  }

  void step_active(const Instruction& instruction, Lane& lane) const {
    if (const std::optional<Copy> copy = as_copy(instruction)) return apply(*copy, lane);
    if (effect_of(instruction) == Effect::Machine || serialises(instruction)) return;
    require_next(instruction, lane);
    const Instruction& original = expected(lane);
    require_equal(instruction, instruction.sources, original.sources, lane);
    if (!original.guard.is_none()) require_equal(instruction, {&instruction.guard, 1}, {&original.guard, 1}, lane);
    if (!original.kept.empty()) require_equal(instruction, instruction.results, original.kept, lane);
    if (instruction.opcode == Opcode::Call) clobber(instruction, lane);
    const Symbols places = words_of(instruction.results);
    const Symbols values = words_of(original.results);
    for (std::size_t i = 0; i < places.size(); ++i) {
      const Equalities::Set set = lane.facts.new_set();
      lane.facts.put(places[i], set);
      lane.facts.put(values[i], set);
    }
    ++lane.place.index;
    skip_copies(lane);
  }

  void require_next(const Instruction& instruction, const Lane& lane) const {
    if (instruction.origin != expected(lane).origin)
      fail(instruction,
           fmt::format("the lane should be at `{}`", print_instruction(program_, reference_, expected(lane))));
  }

  void require_equal(const Instruction& instruction, std::span<const Operand> places, std::span<const Operand> values,
                     Lane& lane) const {
    const Symbols have = words_of(places);
    const Symbols want = words_of(values);
    for (std::size_t i = 0; i < want.size(); ++i) {
      if (want[i].kind != Kind::Value || (i < have.size() && lane.facts.are_equal(have[i], want[i]))) continue;
      fail(instruction, fmt::format("word {} of what it reads is not the value {} ({})", i, want[i].index,
                                    reference_.values[want[i].index].name));
    }
  }

  const Program& program_;
  const Function& reference_;
  const Function& allocated_;
  const std::function<int(const Instruction&, Bank)>& clobbers_;
  int caller_saved_;
  std::map<Key, Lane> known_;  // at the entries of blocks
  std::set<Key> pending_;
  std::size_t skipped_branches_ = 0;
};

}  // namespace

Function make_reference(Function& function) {
  std::uint32_t count = 0;
  for_each_instruction(function, [&](Instruction& instruction) { instruction.origin = ++count; });
  return function;
}

void check_allocation(const Program& program, const Function& reference, const Function& allocated,
                      const std::function<int(const Instruction&, Bank)>& clobbers, int caller_saved) {
  Checker(program, reference, allocated, clobbers, caller_saved).run();
}

}  // namespace gpusim::isa
