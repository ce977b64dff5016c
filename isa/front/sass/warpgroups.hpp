// What a warpgroup does together: wgmma and setmaxnreg.
#pragma once

#include "isa/front/sass/translation.hpp"
#include "isa/front/vendor/listing.hpp"

namespace gpusim::isa::sass {

Rules warpgroup_rules();

// Unoptimised code closes a group with a product of null descriptors, whose result it ignores. This makes that a
// wgmma_commit.
void find_empty_products(Listing& listing);

// Numbers the changes of the register budget, and gives their names for Function::roles.
std::vector<std::string> name_roles(Listing& listing);

}  // namespace gpusim::isa::sass
