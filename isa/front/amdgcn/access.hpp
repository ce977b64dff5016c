// What loads, stores and atomics have in common, whichever way their address is given.
#pragma once

#include <optional>

#include "isa/front/amdgcn/translation.hpp"

namespace gpusim::isa::amdgcn {

struct Place {
  Space space = Space::Global;
  Operand address;
  std::int32_t offset = 0;
  Flags flags;
  // Of an access through a buffer's descriptor: the bytes that are left from the address on. Any beyond read as zero,
  // and are not written.
  std::optional<Operand> room;
};

// What a load or a store moves, by the rest of its mnemonic.
struct Transfer {
  Type type = Type::B32;
  std::uint32_t count = 1;
  std::optional<bool> high_half;  // if it moves only one half of its register
};

Transfer take_transfer(Translation& in);

// The address in LDS of an access that no register addresses: M0 plus four times the lane.
Operand lane_word_at_m0(Translation& in);

// Each sets the instruction's cost and its wait counter too.
Operands emit_load(Translation& in, const Place& place, const Transfer& transfer);
void load_into(Translation& in, const Term& to, const Place& place, const Transfer& transfer);
void store_from(Translation& in, const Term& from, const Place& place, const Transfer& transfer);

struct Update {
  Mode mode = Mode::Add;
  Type type = Type::U32;
  bool negates = false;
};

// By the name of an atomic in either generation.
Update take_update(Translation& in, std::string_view name);

// For a compare-and-swap, `values` are the expected one and the new one.
void emit_update(Translation& in, const std::optional<Term>& to, const Place& place, const Update& update,
                 Operands values);

}  // namespace gpusim::isa::amdgcn
