#include "isa/front/sass/live_registers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <tuple>

#include "isa/front/sass/steps.hpp"

namespace gpusim::isa::sass {
namespace {

// Vector registers, then scalar ones, then predicates.
constexpr std::size_t kFirstScalar = kFirstBarrier, kFirstPredicate = kFirstScalar + kFirstUniformPredicate;
constexpr std::size_t kTracked = kFirstPredicate + 8;
using RegisterSet = std::bitset<kTracked>;

std::optional<std::size_t> tracked_index(const Operand& operand) {
  if (operand.bank == Bank::Predicate) return kFirstPredicate + operand.index;
  if (operand.index >= (operand.bank == Bank::Scalar ? kFirstUniformPredicate : kFirstBarrier)) return std::nullopt;
  return operand.index + (operand.bank == Bank::Scalar ? kFirstScalar : 0);
}

// Going backwards. A register that only guarded instructions read is dead above a write under the same guard.
class LiveState {
 public:
  RegisterSet live;

  void enter_with(const RegisterSet& after) {
    live = after;
    only_if_.clear();
  }

  void step_over(const ListedInstruction& one) {
    const Operand& guard = one.instruction.guard;
    for (const Operand& written : one.imported.writes) {
      if (const std::optional<std::size_t> index = tracked_index(written); index && live[*index]) write(*index, guard);
      std::erase_if(only_if_, [&](const auto& entry) {
        return entry.second.bank == written.bank && entry.second.index == written.index;
      });
    }
    for (const Operand& source : one.imported.reads) {
      const std::optional<std::size_t> index = tracked_index(source);
      if (!index) continue;
      const bool is_guard = guard.is_none() || (guard.bank == source.bank && guard.index == source.index);
      if (!live[*index] && !is_guard) only_if_[*index] = guard;
      if (only_if_.contains(*index) && (is_guard || only_if_[*index] != guard)) only_if_.erase(*index);
      live.set(*index);
    }
  }

 private:
  void write(std::size_t index, const Operand& guard) {
    const auto known = only_if_.find(index);
    if (guard.is_none() || (known != only_if_.end() && known->second == guard)) {
      live.reset(index);
      only_if_.erase(index);
    } else if (known == only_if_.end()) {
      only_if_[index] = inverted(guard);
    }
  }

  std::map<std::size_t, Operand> only_if_;
};

std::vector<RegisterSet> live_after_each(const Listing& listing) {
  std::vector<RegisterSet> before(listing.size()), after(listing.size());
  for (bool changed = true; std::exchange(changed, false);) {
    LiveState state;
    for (std::size_t at = listing.size(); at-- > 0;) {
      const ListedInstruction& one = listing[at];
      if (!one.continues || !one.targets.empty()) {
        RegisterSet joined = one.continues ? state.live : RegisterSet();
        for (const std::size_t target : one.targets) joined |= before[target];
        state.enter_with(joined);
      }
      after[at] = state.live;
      state.step_over(one);
      changed |= (state.live & ~before[at]).any();
      before[at] |= state.live;
    }
  }
  return after;
}

std::int16_t count_between(const RegisterSet& set, std::size_t first, std::size_t end) {
  return static_cast<std::int16_t>((set << (kTracked - end) >> (kTracked - end + first)).count());
}

// The last write in the order of the code, which is the one that matters unless branches intervene.
SourceLocation last_write(const Listing& listing, std::size_t from, const Operand& target) {
  for (std::size_t at = from + 1; at-- > 0;) {
    if (std::ranges::count(listing[at].imported.writes, target) != 0) return listing[at].instruction.location;
  }
  return {};
}

}  // namespace

LivePeak count_live_registers(Listing& listing) {
  const std::vector<RegisterSet> after = live_after_each(listing);
  std::size_t peak = 0;
  for (std::size_t at = 0; at < listing.size(); ++at) {
    auto& live = listing[at].instruction.live;
    live[index_of(Bank::Vector)] = count_between(after[at], 0, kFirstScalar);
    live[index_of(Bank::Scalar)] = count_between(after[at], kFirstScalar, kFirstPredicate);
    live[index_of(Bank::Predicate)] = count_between(after[at], kFirstPredicate, kTracked);
    if (live[index_of(Bank::Vector)] > listing[peak].instruction.live[index_of(Bank::Vector)]) peak = at;
  }
  LivePeak found{listing[peak].instruction.location};
  for (std::uint32_t index = 0; index < kFirstScalar; ++index) {
    if (!after[peak][index]) continue;
    found.values.push_back({.name = fmt::format("R{}", index),
                            .location = last_write(listing, peak, Operand::physical(Bank::Vector, index))});
  }
  std::ranges::stable_sort(found.values, {},
                           [](const Value& value) { return std::tuple(value.location.file, value.location.line); });
  return found;
}

std::vector<SpilledValue> describe_spills(Listing& listing) {
  std::map<std::size_t, std::size_t> loops;  // the last instruction of each, by its first
  for (std::size_t at = 0; at < listing.size(); ++at) {
    const ListedInstruction& one = listing[at];
    if (one.instruction.opcode == Opcode::Branch && one.targets[0] <= at) loops[one.targets[0]] = at;
  }
  std::vector<SpilledValue> spills;
  std::map<std::int32_t, std::uint32_t> by_offset;
  for (std::size_t at = 0; at < listing.size(); ++at) {
    Instruction& access = listing[at].instruction;
    if (!listing[at].imported.is_spill) continue;
    const auto depth =
        std::ranges::count_if(loops, [&](const auto& loop) { return loop.first <= at && at <= loop.second; });
    for (std::size_t index = 0; index + 1 < access.results.size() + access.sources.size(); ++index) {
      const auto offset = static_cast<std::int32_t>(access.offset + 4 * index);
      const auto [entry, is_new] = by_offset.try_emplace(offset, spills.size());
      if (is_new) spills.push_back({{.name = fmt::format("[R1+{:#x}]", offset)}});
      SpilledValue& spilled = spills[entry->second];
      spilled.loop_depth = std::max(spilled.loop_depth, static_cast<int>(depth));
      if (spilled.value.location.line == 0 && access.opcode == Opcode::Store)
        spilled.value.location = last_write(listing, at, access.sources[index + 1]);
      access.spills.push_back(entry->second);
    }
  }
  return spills;
}

}  // namespace gpusim::isa::sass
