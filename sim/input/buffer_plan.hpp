// One argument or variable of a launch, checked and ready to become bytes.
#pragma once

#include "isa/front/launch_spec.hpp"
#include "sim/device/buffer.hpp"
#include "sim/input/contents.hpp"

namespace gpusim::sim {

struct BufferPlan : BufferInfo {
  Contents contents;
};

// What is not a buffer comes back as FileBytes that hold its values. `assumed` serves where no type is given, unless it
// is None. Throws InputError.
BufferPlan plan_buffer(const isa::DataSpec& spec, isa::Type assumed = isa::Type::None);

}  // namespace gpusim::sim
