#include "isa/front/sass/group_waits.hpp"

namespace gpusim::isa::sass {
namespace {

unsigned bit_of(std::optional<std::uint8_t> counter) { return counter ? 1U << *counter : 0; }

void add_waits(Listing& listing, Opcode commit, Opcode kind) {
  unsigned counters = 0;
  for (const ListedInstruction& one : listing) {
    if (one.instruction.opcode == commit)
      counters |= bit_of(one.imported.control.read_counter) | bit_of(one.imported.control.write_counter);
  }
  for (ListedInstruction& one : listing) {
    Imported& imported = one.imported;
    const ControlFields& control = imported.control;
    const bool waits_for_all = (control.wait_mask & counters) != 0;
    if (!waits_for_all && (bit_of(control.partial_counter) & counters) == 0) continue;
    Instruction wait = make_instruction({kind}, {}, {Operand::immediate(waits_for_all ? 0 : control.partial_keeps)},
                                        one.instruction.location);
    if (control.partial_counter && one.instruction.opcode == Opcode::Order) {
      imported.steps = {wait};
      wait.guard = one.instruction.guard;
      one.instruction = wait;
    } else {
      imported.steps.insert(imported.steps.begin(), wait);
      ++imported.principal;
    }
  }
}

}  // namespace

void add_group_waits(Listing& listing) {
  add_waits(listing, Opcode::BulkCommit, Opcode::BulkWait);
  add_waits(listing, Opcode::CopyCommit, Opcode::CopyWait);
}

}  // namespace gpusim::isa::sass
