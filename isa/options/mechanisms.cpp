#include "isa/options/mechanisms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "isa/support/error.hpp"
#include "isa/support/words.hpp"

namespace gpusim::isa {
namespace {

Mechanisms preset(Strategy strategy, const Traits& traits) {
  Mechanisms mechanisms{.habits = traits.habits};
  if (strategy == Strategy::Vendor) {
    mechanisms.splitting = traits.habits.splits_lives;
    mechanisms.slot_reuse = traits.habits.reuses_slots;
  }
  if (strategy == Strategy::Best) {
    mechanisms.habits.reorders_to_fit = true;
    mechanisms.habits.schedules_past_cap = false;
  }
  if (strategy == Strategy::LinearScan) {
    mechanisms.sinking = mechanisms.rematerialization = mechanisms.splitting = mechanisms.loop_weights = false;
    mechanisms.bank_aware = mechanisms.wide_spills = mechanisms.early_reloads = false;
    mechanisms.schedule = SchedulePolicy::Source;
    mechanisms.unroll = 1;
    mechanisms.linear_scan = true;
  }
  return mechanisms;
}

}  // namespace

std::vector<std::string> switch_names() {
  std::vector<std::string> names(kSwitches.size());
  std::ranges::transform(kSwitches, names.begin(), &Switch::name);
  return names;
}

const Switch& find_switch(std::string_view name) {
  const auto* found = std::ranges::find(kSwitches, lower_case(name), &Switch::name);
  if (found == kSwitches.end())
    throw InputError(fmt::format("there is no mechanism '{}'; {}", name, suggest(name, switch_names())));
  return *found;
}

Mechanisms choose_mechanisms(Strategy strategy, const Traits& traits, const MechanismOverrides& overrides) {
  Mechanisms mechanisms = preset(strategy, traits);
  for (const auto& [name, on] : overrides.switches) mechanisms.*find_switch(name).field = on;
  mechanisms.schedule = overrides.schedule.value_or(mechanisms.schedule);
  mechanisms.accumulators = overrides.accumulators.value_or(mechanisms.accumulators);
  mechanisms.unroll = overrides.unroll.value_or(mechanisms.unroll);
  return mechanisms;
}

}  // namespace gpusim::isa
