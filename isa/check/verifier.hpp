// The verifier that runs between passes: whether a function has the form that the last pass promised.
#pragma once

#include <string_view>

#include "isa/check/form.hpp"
#include "isa/options/budget.hpp"

namespace gpusim::isa {

struct Promise {
  std::string_view pass;
  Form form;
  const Program& program;
  const Target& target;
  const Budget* budget = nullptr;  // needed by the rules VectorsFit and WithinBudget
};

// Throws InternalError, which names the pass, the function, the block or instruction, and the rule that is broken.
void verify_form(const Promise& promise, const Function& function);

}  // namespace gpusim::isa
