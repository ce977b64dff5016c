#include "isa/check/verifier.hpp"

#include <fmt/format.h>

#include "isa/check/graph_rules.hpp"
#include "isa/check/instruction_rules.hpp"
#include "isa/front/text/printer.hpp"
#include "isa/support/error.hpp"
#include "isa/support/symbol_names.hpp"

namespace gpusim::isa {
namespace {

// Each check may rely on those before it, so that broken code never makes the verifier itself crash.
Verdict first_violation(const Promise& promise, const Function& function) {
  const Form form = promise.form;
  Verdict verdict = verify_terminators(function);
  if (!verdict) verdict = verify_operands_exist(promise.program, function);
  if (!verdict && form.has(Rule::FallThrough)) verdict = verify_fall_through(function);
  if (!verdict && form.has(Rule::Predecessors)) verdict = verify_predecessors(function);
  if (!verdict && form.has(Rule::Canonical)) verdict = verify_canonical(function);
  if (!verdict) verdict = verify_instructions(promise, function);
  if (!verdict && form.has(Rule::Ssa)) verdict = verify_ssa(function);
  if (!verdict && form.has(Rule::VectorsFit)) verdict = verify_pressure(promise, function);
  return verdict;
}

}  // namespace

void verify_form(const Promise& promise, const Function& function) {
  const Verdict verdict = first_violation(promise, function);
  if (!verdict) return;
  std::string place = fmt::format("block L{}", index_of(verdict->block));
  if (const Instruction* instruction = verdict->instruction) {
    place += fmt::format(", at `{}` ({})", print_instruction(promise.program, function, *instruction),
                         describe(promise.program, instruction->location));
  }
  throw InternalError(fmt::format("the pass '{}' broke the function '{}' in {}: {}", promise.pass,
                                  plain_name(function.name), place, verdict->rule));
}

}  // namespace gpusim::isa
