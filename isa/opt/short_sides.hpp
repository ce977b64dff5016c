// Orders the sides of a branch so that few blocks have lanes waiting at once.
#pragma once

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// In a long chain of branches, such as an unrolled loop's exits or a switch, each short side that stands behind the
// rest holds a mask throughout it. This moves such sides ahead. Needs and keeps the canonical form; not for SSA form.
void put_short_sides_first(Function& function);

}  // namespace gpusim::isa
