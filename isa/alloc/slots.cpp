#include "isa/alloc/slots.hpp"

#include <algorithm>
#include <bit>

#include "isa/alloc/lifetimes.hpp"
#include "isa/analysis/loops.hpp"
#include "isa/ir/prefetch.hpp"
#include "isa/support/rounding.hpp"

namespace gpusim::isa {
namespace {

using Code = std::vector<Instruction>;

// The most words, up to `available`, that one access can move from this register on.
int widest_from(const Operand& first, int available, const SlotRules& rules) {
  int words = first.bank == Bank::Vector
                  ? static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(available, rules.widest_access))))
                  : 1;
  while (first.index % std::min(words, rules.max_alignment) != 0) words /= 2;
  return words;
}

// When each word of a spill area is occupied.
class Words {
 public:
  // The first word from `from` on that is free for the whole live range.
  int first_free(int from, const Lifetime& lifetime) const {
    const Span own = longest_span(lifetime);
    for (int word = from; word < std::ssize(taken_); ++word) {
      const bool surely_taken = longest_[word].from < own.to && own.from < longest_[word].to;
      if (!surely_taken && !taken_[word].overlaps(lifetime)) return word;
    }
    return std::max(from, static_cast<int>(taken_.size()));
  }

  void take(int word, const Lifetime& lifetime) {
    taken_.resize(std::max<std::size_t>(taken_.size(), word + 1));
    longest_.resize(taken_.size());
    longest_[word] = std::ranges::max(longest_[word], longest_span(lifetime), {}, length_of);
    Lifetime added = lifetime;
    taken_[word].absorb(added);
  }

 private:
  static Point length_of(Span span) { return span.to - span.from; }
  static Span longest_span(const Lifetime& lifetime) {
    return lifetime.empty() ? Span{} : std::ranges::max(lifetime, {}, length_of);
  }

  std::vector<GrowingLifetime> taken_;
  std::vector<Span> longest_;  // of each word, by which a search passes most of them quickly
};

class SlotPlacer {
 public:
  SlotPlacer(Function& function, const SlotRules& rules, std::vector<SpillArea>& areas)
      : function_(function),
        rules_(rules),
        areas_(areas),
        words_(areas.size()),
        frequency_(function),
        is_grouped_(function),
        addresses_(function) {}

  void run() {
    const Loops loops(function_);
    for (const BlockId block : Prefetched(function_.blocks)) {
      const Code& code = function_.blocks[block].instructions;
      for (std::size_t at = 0; at < code.size(); ++at) {
        const ValueId slot = slot_of(code[at]);
        if (slot == kNoValue) continue;
        frequency_[slot] += loops.frequency(block);
        if (!is_grouped_[slot]) start_group(code, at);
      }
    }
    if (groups_.empty()) return;
    if (rules_.reuse)
      lifetimes_ =
          compute_lifetimes(function_, [&](ValueId value) { return value_of(function_, value).is_spill_slot; }).of;
    if (areas_.size() > 1)
      std::ranges::stable_sort(groups_, std::greater{},
                               [&](const std::vector<ValueId>& group) { return frequency_[group[0]]; });
    for (const std::vector<ValueId>& group : groups_) place(group, 0);
    for_each_instruction(function_, [&](Instruction& move) {
      if (slot_of(move) != kNoValue) lower(move);
    });
  }

 private:
  struct Address {
    std::size_t area = 0;
    int word = 0;
  };

  bool stores(const Instruction& move) const { return is_spill_slot(function_, move.results[0]); }
  const Operand& register_of(const Instruction& move) const { return stores(move) ? move.sources[0] : move.results[0]; }

  ValueId slot_of(const Instruction& move) const {
    if (move.opcode != Opcode::Mov) return kNoValue;
    return stores(move)                                ? move.results[0].value()
           : is_spill_slot(function_, move.sources[0]) ? move.sources[0].value()
                                                       : kNoValue;
  }

  // Slots whose first moves could be one access get adjacent words.
  void start_group(const Code& code, std::size_t at) {
    const Operand& first = register_of(code[at]);
    int length = 1;
    for (; length < rules_.widest_access; ++length) {
      const Instruction& next = code[at + length];
      if (slot_of(next) == kNoValue || is_grouped_[slot_of(next)] || stores(next) != stores(code[at]) ||
          register_of(next).index != first.index + length)
        break;
    }
    std::vector<ValueId>& group = groups_.emplace_back();
    for (int i = 0, words = widest_from(first, length, rules_); i < words; ++i)
      is_grouped_[group.emplace_back(slot_of(code[at + i]))] = true;
  }

  void place(const std::vector<ValueId>& group, std::size_t area) {
    const auto size = static_cast<int>(group.size());
    const int step = areas_[area].route == SpillRoute::Scratch ? size : 1;
    int word = rules_.reuse ? 0 : round_up(areas_[area].used, step);
    for (int i = 0; i < size;) {
      const int first = words_[area].first_free(word + i, lifetimes_[group[i]]) - i;
      i = first == word ? i + 1 : 0;
      word = round_up(first, step);
    }
    if (word + size > areas_[area].capacity) return place(group, area + 1);
    for (const ValueId slot : group) {
      if (rules_.reuse) words_[area].take(word, lifetimes_[slot]);
      addresses_[slot] = {area, word++};
    }
    areas_[area].used = std::max(areas_[area].used, word);
  }

  void lower(Instruction& move) {
    const Address address = addresses_[slot_of(move)];
    const SpillArea& area = areas_[address.area];
    const Operand own = register_of(move);
    const bool is_store = stores(move);
    Instruction lowered;
    if (area.route == SpillRoute::Accumulator) {
      const Operand agpr = Operand::physical(Bank::Accumulator, area.base + address.word);
      lowered = is_store ? make_copy(agpr, own) : make_copy(own, agpr);
    } else if (area.route == SpillRoute::Lane) {
      const Operand holder = Operand::physical(Bank::Vector, area.base + address.word / rules_.wave_size);
      const Operand lane = Operand::immediate(address.word % rules_.wave_size);
      lowered = is_store ? make_instruction({Opcode::WriteLane}, {holder}, {own, lane})
                         : make_instruction({Opcode::ReadLane}, {own}, {holder, lane});
    } else {
      lowered = is_store ? make_instruction({Opcode::Spill}, {}, {own}) : make_instruction({Opcode::Reload}, {own}, {});
      lowered.space = area.route == SpillRoute::Shared ? Space::Shared : Space::Local;
      lowered.offset = area.base + address.word * area.stride;
    }
    lowered.location = move.location;
    lowered.spills = std::move(move.spills);
    lowered.live = move.live;
    for (const std::uint32_t entry : lowered.spills) function_.spills[entry].route = area.route;
    move = std::move(lowered);
  }

  Function& function_;
  const SlotRules& rules_;
  std::vector<SpillArea>& areas_;
  std::vector<Words> words_;
  FixedValueMap<double> frequency_;
  FixedValueMap<bool> is_grouped_;
  FixedValueMap<Address> addresses_;
  ValueMap<Lifetime> lifetimes_{function_};
  std::vector<std::vector<ValueId>> groups_;
};

const Operand& first_register(const Instruction& access) {
  return access.opcode == Opcode::Spill ? access.sources[0] : access.results[0];
}

int words_to_join(Code& code, std::size_t at, const SlotRules& rules) {
  Instruction& first = code[at];
  if (!is_spill_access(first.opcode) || first.space != Space::Local) return 1;
  const Operand& start = first_register(first);
  int length = 1;
  for (; length < rules.widest_access; ++length) {
    Instruction& next = code[at + length];
    const bool continues = static_cast<const Operation&>(next) == first && next.offset == first.offset + 4 * length;
    if (!continues || first_register(next) != Operand::physical(start.bank, start.index + length)) break;
  }
  int words = widest_from(start, length, rules);
  while (first.offset % (4 * words) != 0) words /= 2;
  return words;
}

}  // namespace

void place_slots(Function& function, const SlotRules& rules, std::vector<SpillArea>& areas) {
  if (std::ranges::any_of(function.values, &Value::is_spill_slot)) SlotPlacer(function, rules, areas).run();
}

void widen_spills(Function& function, const SlotRules& rules) {
  for (const BlockId id : Prefetched(function.blocks)) {
    Code& code = function.blocks[id].instructions;
    std::size_t kept = 0;
    for (std::size_t at = 0; at < code.size(); ++kept) {
      const int words = words_to_join(code, at, rules);
      Instruction& joined = code[kept];
      if (at++ != kept) joined = std::move(code[at - 1]);
      for (int i = 1; i < words; ++i, ++at) {
        Operand next = first_register(code[at]);
        next.joined = true;
        joined.opcode == Opcode::Spill ? joined.sources.push_back(next) : joined.results.push_back(next);
        joined.spills.insert(joined.spills.end(), code[at].spills.begin(), code[at].spills.end());
      }
    }
    code.resize(kept);
  }
}

}  // namespace gpusim::isa
