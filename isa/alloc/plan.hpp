// A register for each value's whole life, where one can be found. Assignment follows the plan as far as it goes.
#pragma once

#include "isa/alloc/lifetimes.hpp"
#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

inline constexpr int kNoRegister = -1;

struct Plan {
  ValueMap<int> registers;
  ValueMap<bool> in_tuple;
  Timeline timeline;
};

Plan plan_registers(Function& function, const Stage& stage, Lifetimes& lifetimes, int peak);

}  // namespace gpusim::isa
