// The copy engine's instructions: bulk and tensor copies.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

Rules bulk_copy_rules();

}  // namespace gpusim::isa::sass
