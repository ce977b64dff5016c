#include "isa/front/amdgcn/dead_flags.hpp"

#include <algorithm>
#include <bitset>
#include <set>

#include "isa/front/amdgcn/statement.hpp"
#include "isa/front/vendor/steps.hpp"
#include "isa/ir/values.hpp"

namespace gpusim::isa::amdgcn {
namespace {

using Scalars = std::bitset<kScc + 1>;

// Where an address in a register leads is not known, but no call or return keeps SCC.
std::vector<Scalars> live_scalars_after(const Listing& listing) {
  std::vector<Scalars> before(listing.size() + 1), after(listing.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (std::size_t at = listing.size(); at-- > 0;) {
      const ListedInstruction& one = listing[at];
      Scalars live = one.instruction.opcode == Opcode::JumpTo ? ~Scalars() >> 1
                     : one.continues                          ? before[at + 1]
                                                              : Scalars();
      for (const std::size_t target : one.targets) live |= before[target];
      after[at] = live;
      for (const Operand& written : one.imported.writes) {
        if (written.bank == Bank::Scalar && one.instruction.opcode != Opcode::WriteIndexed) live.reset(written.index);
      }
      for (const Instruction& step : one.imported.steps) {
        if (step.opcode == Opcode::ReadIndexed) live |= ~Scalars() >> 1;
      }
      for (const Operand& read : one.imported.reads) {
        if (read.bank == Bank::Scalar) live.set(read.index);
      }
      changed |= std::exchange(before[at], live) != live;
    }
  }
  return after;
}

void drop_flag_steps(Imported& imported, const Scalars& live) {
  const auto is_dead_flag = [&](const Operand& result) {
    const bool is_flag =
        result.bank == Bank::Scalar && (result.index == kScc || imported.writes[0].bank != Bank::Scalar);
    return is_flag && result.index <= kScc && !live[result.index] && !live[result.index + result.words() - 1];
  };
  std::set<std::uint32_t> needed;  // by the steps that follow
  std::vector<Instruction> kept;
  for (auto step = imported.steps.rbegin(); step != imported.steps.rend(); ++step) {
    const bool may_go = effect_of(*step) == Effect::Pure || step->opcode == Opcode::WaveBallot;
    const auto is_unused = [&](const Operand& result) {
      const bool is_read = needed.contains(result.index) || needed.contains(result.index + result.words() - 1);
      return !is_read && (result.index >= kFirstTemporary || is_dead_flag(result));
    };
    if (may_go && std::ranges::all_of(step->results, is_unused)) continue;
    kept.push_back(*step);
    for_each_input(*step, [&](const Operand& source) {
      if (source.is_register() && (source.index >= kFirstTemporary || source.bank == Bank::Scalar))
        needed.insert({source.index, source.index + source.words() - 1});
    });
  }
  if (kept.empty()) return;
  imported.steps.assign(kept.rbegin(), kept.rend());
  choose_principal(imported);
}

}  // namespace

void drop_dead_flags(Listing& listing) {
  const std::vector<Scalars> live = live_scalars_after(listing);
  for (std::size_t at = 0; at < listing.size(); ++at) {
    ListedInstruction& one = listing[at];
    if (!one.imported.writes.empty()) drop_flag_steps(one.imported, live[at]);
    one.instruction = one.imported.steps[one.imported.principal];
    one.instruction.guard = {};
  }
}

}  // namespace gpusim::isa::amdgcn
