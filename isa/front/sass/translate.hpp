// Puts a kernel, and all that it may call, through the rules.
#pragma once

#include <string>

#include "isa/front/sass/constant_banks.hpp"
#include "isa/front/vendor/listing.hpp"

namespace gpusim::isa::sass {

// The kernel comes first, and the last instruction is a jump. Throws InputError.
Listing translate_kernel(const Layout& layout, const std::string& kernel, ConstantBanks& banks);

}  // namespace gpusim::isa::sass
