// What the tests of passes share: two small GPUs, the code at any point of the pipeline, and listings to compare.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "isa/ir/program.hpp"
#include "isa/options/compile_options.hpp"
#include "isa/target/target.hpp"

namespace gpusim::isa::testing {

// Like NVIDIA's: 32 lanes, guards, registers of their own for predicates and masks, and no scalar unit.
const Target& guarded_gpu();
// Like AMD's: 64 lanes, no guards, a scalar unit whose file also holds masks, AGPRs and wait counters.
const Target& scalar_gpu();

// Text that has no kernel is the body of `kernel k()`.
Program parse(std::string_view text);

// A program as it was when a pass had just run on one of its functions.
struct Snapshot {
  Program program;
  std::size_t index = 0;

  Function& function() { return program.functions[index]; }
  // The function's instructions and labels. Values are numbered afresh, and only where several share a name: x, x2, x3.
  std::string code() const;
};

// Compiles the text with the verifier on, and gives the last sight of the function after that pass.
Snapshot after(std::string_view pass, std::string_view text, const Target& target = guarded_gpu(),
               CompileOptions options = {}, std::string_view function = "k");

// An expected listing without its indentation, to compare with Snapshot::code().
std::string lines(std::string_view text);

// The last value of that name.
ValueId value_named(const Function& function, std::string_view name);

// The message of the Error that the action throws; empty if it throws none.
template <class Error, class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace gpusim::isa::testing
