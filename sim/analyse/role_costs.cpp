#include "sim/analyse/role_costs.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "sim/analyse/rates.hpp"

namespace gpusim::sim {
namespace {

constexpr auto kIssue = static_cast<std::size_t>(Activity::Issue);

}  // namespace

RoleCosts::RoleCosts(const isa::Program& program)
    : kernel_(program.functions[0]),
      code_(code_origins(program)),
      tallies_(kernel_.roles.size()),
      roles_taken_(code_.size()) {
  for (std::size_t pc = 0; pc < code_.size(); ++pc) {
    if (code_[pc].instruction->opcode != isa::Opcode::Role) continue;
    // Roles of one name are one role.
    const std::string& name = kernel_.roles[code_[pc].instruction->offset];
    roles_taken_[pc] = &tallies_[std::ranges::find(kernel_.roles, name) - kernel_.roles.begin()];
  }
}

void RoleCosts::on_wave(const WaveSpan& span) {
  if (span.place.sm >= slots_.size()) slots_.resize(span.place.sm + 1);
  std::vector<Occupant>& slots = slots_[span.place.sm];
  if (span.place.slot >= slots.size()) slots.resize(span.place.slot + 1);
  Occupant& occupant = slots[span.place.slot];
  if (occupant.block != span.place.block) occupant = {span.place.block};
  if (span.activity == Activity::Issue && span.pc < code_.size() && roles_taken_[span.pc] != nullptr) {
    Tally* role = roles_taken_[span.pc];
    role->waves += std::exchange(occupant.role, role) != role ? 1 : 0;
  }
  if (occupant.role != nullptr)
    occupant.role->cycles[static_cast<std::size_t>(span.activity)] += span.until - span.from;
}

std::vector<RoleCost> RoleCosts::costs() const {
  Cycles issued;
  for (const Tally& tally : tallies_) issued += tally.cycles[kIssue];
  std::vector<RoleCost> costs;
  for (const CodeOrigin& origin : code_) {
    const isa::Instruction& role = *origin.instruction;
    if (role.opcode != isa::Opcode::Role || tallies_[role.offset].waves == 0) continue;
    const Tally& tally = tallies_[role.offset];
    RoleCost cost{kernel_.roles[role.offset], std::nullopt, share_of(tally.waves, blocks_),
                  share_of(tally.cycles[kIssue], issued)};
    if (sets_budget(role)) cost.max_regs = role.sources[0].bits;
    const Cycles all = std::reduce(tally.cycles.begin(), tally.cycles.end());
    std::ranges::transform(tally.cycles, cost.activity.begin(), [&](Cycles cycles) { return share_of(cycles, all); });
    costs.push_back(std::move(cost));
  }
  return costs;
}

}  // namespace gpusim::sim
