// What the instructions that reach memory share: spaces, addresses, and values as the words that memory holds.
#pragma once

#include "isa/front/ptx/lowering.hpp"

namespace gpusim::isa::ptx {

struct Address {
  Space space = Space::Generic;
  Operand base;
  std::int32_t offset = 0;
};

// Generic if the instruction names none. .shared::cluster is Shared too, since an address says whose it is.
Space take_space(Lowering& in);

// What stands between the brackets of an address.
const Term& inside_brackets(Lowering& in, const Term& term);
Address address_of(Lowering& in, const Term& term, Space space);
// For instructions that reach only shared memory, but take generic addresses too.
Address shared_address_of(Lowering& in, const Term& term, Space space);
// With its offset added.
Operand whole_address(Lowering& in, const Address& address);

// Values of one type, side by side in as few words as hold them.
Operands words_of(Lowering& in, const std::vector<Term>& terms, Type type);
// The reverse; the first value starts at byte `start` of the words.
void assign_from_words(Lowering& in, const std::vector<Term>& terms, Type type, const Operands& words, int start = 0);

// How an asynchronous reduction combines its values.
Mode take_reduction(Lowering& in);

// The .relaxed, .acquire, .release and scope suffixes.
struct Ordering {
  bool is_strong = false, acquires = false, releases = false, within_block = false;
};
Ordering take_ordering(Lowering& in);
// Emit what must come before and after the access.
void order_before(Lowering& in, Ordering ordering);
void order_after(Lowering& in, Ordering ordering);

// Drops eviction priorities, prefetch sizes and the cache policy, which is the last operand.
void drop_cache_hints(Lowering& in);

}  // namespace gpusim::isa::ptx
