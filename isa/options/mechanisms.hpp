// The compiler's mechanisms, each of which a user can turn off or swap to see what it is worth.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isa/target/traits.hpp"

namespace gpusim::isa {

enum class Strategy : std::uint8_t { Vendor, Best, LinearScan };
enum class SchedulePolicy : std::uint8_t { Occupancy, Ilp, Source };
enum class Accumulators : std::uint8_t { Auto, Vgpr, Agpr };

inline constexpr auto kStrategyNames = std::to_array<std::string_view>({"vendor", "best", "linear-scan"});
inline constexpr auto kScheduleNames = std::to_array<std::string_view>({"occupancy", "ilp", "source"});
inline constexpr auto kAccumulatorNames = std::to_array<std::string_view>({"auto", "vgpr", "agpr"});

struct Mechanisms {
  bool inlining = true;
  bool promotion = true;
  bool tight_calls = true;
  bool fusion = true;
  bool predication = true;
  bool uniformity = true;
  bool sinking = true;
  bool rematerialization = true;
  bool coalescing = true;
  bool splitting = true;
  bool loop_weights = true;
  bool slot_reuse = true;
  bool bank_aware = true;
  bool lane_spills = true;
  bool agpr_spills = true;
  bool shared_spills = false;
  bool wide_spills = true;
  bool early_reloads = true;
  bool threads_apart = false;  // the compiler turns it on where a kernel needs it
  bool linear_scan = false;
  SchedulePolicy schedule = SchedulePolicy::Occupancy;
  Accumulators accumulators = Accumulators::Auto;
  std::uint32_t unroll = 0;  // copies of a loop's body; 0 leaves it to the compiler's habits
  CompilerHabits habits;
};

struct Switch {
  std::string_view name;
  bool Mechanisms::*field;
  std::string_view meaning;
};

inline constexpr auto kSwitches = std::to_array<Switch>({
    {"inlining", &Mechanisms::inlining,
     "replace calls by the callee's body, and pass constants into those that remain"},
    {"promotion", &Mechanisms::promotion, "keep a local variable in registers if its address does not escape"},
    {"tight-calls", &Mechanisms::tight_calls, "let a caller keep values in the registers that its callee does not use"},
    {"fusion", &Mechanisms::fusion, "join operations that the machine issues as one"},
    {"predication", &Mechanisms::predication, "turn short branches into guards and selects"},
    {"uniformity", &Mechanisms::uniformity, "keep values that all lanes share in scalar registers"},
    {"sinking", &Mechanisms::sinking, "move a value toward the block that uses it"},
    {"remat", &Mechanisms::rematerialization, "recompute cheap values in place of keeping or spilling them"},
    {"coalescing", &Mechanisms::coalescing, "give both ends of a copy one register"},
    {"splitting", &Mechanisms::splitting, "spill a value only where registers are short, not for its whole live range"},
    {"loop-weights", &Mechanisms::loop_weights, "prefer spills outside loops"},
    {"slot-reuse", &Mechanisms::slot_reuse, "let values that are never live together share a spill slot"},
    {"bank-aware", &Mechanisms::bank_aware, "spread an instruction's operands over the register banks"},
    {"lane-spills", &Mechanisms::lane_spills, "spill scalar registers to lanes of a vector register"},
    {"agpr-spills", &Mechanisms::agpr_spills, "spill vector registers to free AGPRs"},
    {"shared-spills", &Mechanisms::shared_spills, "spill vector registers to shared memory"},
    {"wide-spills", &Mechanisms::wide_spills, "spill adjacent registers in one access"},
    {"early-reloads", &Mechanisms::early_reloads, "start a reload ahead of its use where a register is free"},
    {"threads-apart", &Mechanisms::threads_apart,
     "let lanes part at a branch in place of masking them, where the GPU can"},
});

std::vector<std::string> switch_names();
// Throws InputError if there is none of that name.
const Switch& find_switch(std::string_view name);

// What a user changes of a strategy.
struct MechanismOverrides {
  std::map<std::string, bool> switches;  // by Switch::name
  std::optional<SchedulePolicy> schedule;
  std::optional<Accumulators> accumulators;
  std::optional<std::uint32_t> unroll;
};

// Throws InputError for a switch that does not exist.
Mechanisms choose_mechanisms(Strategy strategy, const Traits& traits, const MechanismOverrides& overrides);

}  // namespace gpusim::isa
