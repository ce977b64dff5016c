// Integer, carry and float arithmetic.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules arithmetic_rules();

}  // namespace gpusim::isa::ptx
