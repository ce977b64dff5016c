#include "isa/select/lower.hpp"

#include "isa/opt/predicate.hpp"
#include "isa/opt/sink.hpp"
#include "isa/opt/unroll.hpp"
#include "isa/select/select.hpp"

namespace gpusim::isa {

void lower(Function& function, const Target& target, const Mechanisms& mechanisms, const BankRules& banks,
           const AfterPass& after_pass) {
  const Traits& traits = target.traits;
  select_addresses(function, traits);
  after_pass("simplify", function);
  if (mechanisms.fusion) fuse_arithmetic(function);
  expand_division(function);
  if (mechanisms.predication) predicate_branches(function, traits, mechanisms.habits);
  after_pass("predicate", function);
  unroll_loops(function, mechanisms);
  after_pass("unroll", function);
  narrow_pairs(function);
  // Narrowing brings 32-bit offsets to light.
  select_addresses(function, traits);
  if (mechanisms.fusion) fuse_words(function, traits);
  split_pairs(function);
  after_pass("select", function);
  choose_banks(function, target, banks);
  legalise(function, traits);
  after_pass("banks", function);
  if (mechanisms.sinking) sink_values(function);
  after_pass("sink", function);
}

}  // namespace gpusim::isa
