// The copy engine's instructions: cp.async.bulk and cp.reduce.async.bulk, with their tensor forms.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

void lower_bulk_copy(Lowering& in);

}  // namespace gpusim::isa::ptx
