// One register for each value's whole live range, where one can be found. Assignment follows the plan as far as it
// goes.
#pragma once

#include "isa/alloc/bank_analyses.hpp"
#include "isa/alloc/stage.hpp"

namespace gpusim::isa {

struct Plan {
  ValueMap<Register> registers;  // kNoRegister where there is none
  ValueMap<bool> in_tuple;
  Timeline timeline;
  ValueMap<bool> in_wgmma;
};

Plan plan_registers(Function& function, const Stage& stage, BankAnalyses& analyses, int peak);

}  // namespace gpusim::isa
