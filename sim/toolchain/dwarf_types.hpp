// DWARF's entries, and its types as lists of fields.
#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/toolchain/declared_types.hpp"

namespace gpusim::sim {

std::vector<Dwarf_Die> children_of(Dwarf_Die die);
// Both also look in the declaration that the entry completes.
std::string text_of(Dwarf_Die die, unsigned attribute);
std::optional<Dwarf_Die> referred_by(Dwarf_Die die, unsigned attribute);

struct DeclaredType {
  std::uint32_t bytes = 0;  // 0 if they are not known
  std::vector<Field> fields;
};

// Of a parameter or a variable. What is damaged, or has too many fields to list, is Unknown.
DeclaredType type_of(Dwarf_Die die);

}  // namespace gpusim::sim
