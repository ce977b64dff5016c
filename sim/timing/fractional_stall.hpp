// A stall of less than a cycle an instruction, which is carried on through the code until it makes a whole one.
#pragma once

#include <cstdint>

#include "sim/config/arch.hpp"

namespace gpusim::sim {

class FractionalStall {
 public:
  Cycles add(double cycles) {
    carried_ += cycles;
    const auto whole = static_cast<std::uint32_t>(carried_);
    carried_ -= whole;
    return Cycles(whole);
  }

 private:
  double carried_ = 0;
};

}  // namespace gpusim::sim
