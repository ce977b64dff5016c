// Parses a module's directives and the statements of its functions.
#pragma once

#include "isa/front/ptx/syntax.hpp"

namespace gpusim::isa::ptx {

// Throws InputError. The module points into `source`.
Module parse_module(SourceText& source);

}  // namespace gpusim::isa::ptx
