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
    : kernel_(program.functions[0]), code_(code_origins(program)), tallies_(kernel_.roles.size()) {}

void RoleCosts::on_wave(const WaveSpan& span) {
  slots_.resize(std::max<std::size_t>(slots_.size(), span.place.sm + 1));
  std::vector<Occupant>& slots = slots_[span.place.sm];
  slots.resize(std::max<std::size_t>(slots.size(), span.place.slot + 1));
  Occupant& occupant = slots[span.place.slot];
  if (occupant.block != span.place.block) occupant = {span.place.block};
  if (span.activity == Activity::Issue && span.pc < code_.size() &&
      code_[span.pc].instruction->opcode == isa::Opcode::Role) {
    // Roles of one name are one role.
    const std::string& name = kernel_.roles[code_[span.pc].instruction->offset];
    Tally* role = &tallies_[std::ranges::find(kernel_.roles, name) - kernel_.roles.begin()];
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
