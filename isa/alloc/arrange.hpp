// Making room for one instruction whose operands are not where it needs them.
#pragma once

#include <optional>
#include <vector>

#include "isa/alloc/demand.hpp"
#include "isa/alloc/plan.hpp"

namespace gpusim::isa {

// For each register, the value in it or kNoValue.
using RegisterFile = RegisterMap<ValueId>;

struct Arrangement {
  RegisterFile before;                     // as the instruction must find it
  SmallVector<Register, 2> first_written;  // of each tuple in Demand::written
};

// The state of assignment just before the instruction.
struct Situation {
  const Stage& stage;
  const Plan& plan;
  const ValueMap<Lifetime>& lifetimes;
  const RegisterFile& file;
  const Demand& demand;
  const std::vector<ValueId>& dying;  // read for the last time
  int clobbered = 0;
  int limit = 0;  // may be less than the file, if the instruction gives registers up
  bool is_call = false;
};

// In the order in which they are tried.
enum class Method : std::uint8_t {
  FollowPlan,
  FewestMoves,
  Repack,  // cannot fail once the spiller has made room
};

// Nothing if the method finds no room.
std::optional<Arrangement> arrange(const Situation& situation, Method method);

}  // namespace gpusim::isa
