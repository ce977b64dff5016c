// Views of a function for people: what is live at its peak, and its graphs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/ir/program.hpp"

namespace gpusim::isa {

// After this pass a function has the register pressure that the spiller meets, which find_peak and interference_dot
// are meant to show.
inline constexpr std::string_view kPassBeforeSpilling = "coalesce";

struct Peak {
  SourceLocation location;
  std::vector<Value> values;  // a word each, in the order of their source lines
};

// The vector values that are live where pressure is highest.
Peak find_peak(const Function& function);

// In Graphviz's DOT: an edge joins vector values that are live at once.
std::string interference_dot(const Function& function);

// In DOT: each function's blocks, with their instructions.
std::string control_flow_dot(const Program& program);

}  // namespace gpusim::isa
