// Variables, the launch, and the `[key = value]` lists that refine declarations.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "isa/front/launch_spec.hpp"
#include "isa/front/text/function_builder.hpp"

namespace gpusim::isa::text {

struct Attribute {
  std::string key;
  std::function<void()> read;  // called with the cursor after `key =`
  bool is_flag = false;        // has no `= value`
};

// Reads `[key = value, ...]` if it is there.
void parse_attributes(Cursor& cursor, const std::vector<Attribute>& attributes);

// `x`, `x, y` or `x, y, z`.
Dim3 parse_dimensions(Cursor& cursor);

bool starts_variable(const Cursor& cursor);
void parse_variable(Cursor& cursor, Symbols& symbols, bool in_function);

// After the word `launch`.
LaunchSpec parse_launch(Cursor& cursor, const Token& head);

}  // namespace gpusim::isa::text
