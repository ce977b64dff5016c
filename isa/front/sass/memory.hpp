// Loads, stores, atomics and asynchronous copies.
#pragma once

#include "isa/front/sass/translation.hpp"

namespace gpusim::isa::sass {

// A base, and the offset that the access itself adds.
struct Address {
  Operand base;
  std::int32_t offset = 0;
};
Address address_in(Translation& in, Term& term, bool is_wide);

// How an atomic or a reduction combines its value with what is there. Exchanges are not among these.
Mode require_update(Translation& in);

Rules memory_rules();

}  // namespace gpusim::isa::sass
