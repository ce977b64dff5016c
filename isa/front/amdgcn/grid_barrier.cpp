#include "isa/front/amdgcn/grid_barrier.hpp"

#include <cstddef>

#include "isa/ir/hsa_buffers.hpp"

namespace gpusim::isa::amdgcn {
namespace {

// The first two registers of the trap handler, which no kernel uses, hold the barrier's word at arrival and lately.
constexpr std::uint32_t kAtArrival = 108, kLatest = 109;
// The arrivals add up to this, so the last of them turns the bit over and leaves the word ready for the next barrier.
constexpr std::uint32_t kPhaseBit = 1U << 31;

void add_to_barrier(Translation& in, Operand amount, std::uint32_t old_value) {
  const Operand address = constant_of(Type::U64, kGridSyncBuffer + offsetof(GridSyncBuffer, gws_barrier));
  const Operand old = in.compute(
      {.opcode = Opcode::Atomic, .type = Type::U32, .mode = Mode::Add, .space = Space::Global}, {address, amount});
  const Operand uniform = in.scalar_temporary(Width::Word);
  in.emit({Opcode::ReadFirstLane, Type::B32}, {uniform}, {old});
  in.write_register(Operand::physical(Bank::Scalar, old_value), uniform);
  in.cost = CostClass::Global;
  in.counters.raised = WaitCounter::Memory;
}

// One lane of each block arrives, and gives the number of the others.
void arrive_at_barrier(Translation& in) {
  const Operand others = in.read_next(Type::U32);
  in.take("gds");
  const Operand block = in.u32(
      Opcode::Or,
      {in.u32(Opcode::Or, {in.special(Special::BlockX), in.special(Special::BlockY)}), in.special(Special::BlockZ)});
  const Operand is_first = in.compare(Mode::Eq, Type::U32, block, word(0));
  add_to_barrier(in, in.select(is_first, in.u32(Opcode::Sub, {word(kPhaseBit), others}), word(1)), kAtArrival);
}

void repeat_in_same_phase(Translation& in) {
  const Operand change =
      in.u32(Opcode::Xor, {in.read_register(Bank::Scalar, kAtArrival), in.read_register(Bank::Scalar, kLatest)});
  in.target = in.line.address - 2;
  in.emit({Opcode::Branch}, {}, {in.compare(Mode::Lt, Type::U32, change, word(kPhaseBit))});
  in.cost = CostClass::Branch;
}

}  // namespace

std::vector<CodeLine> wait_for_grid(const CodeLine& barrier) {
  std::vector<CodeLine> lines;
  for (const char* text : {"gws_poll", "s_waitcnt vmcnt(0)", "s_gws_repeat"})
    lines.push_back({text, barrier.address + lines.size() + 1, barrier.function, barrier.location});
  return lines;
}

Rules grid_barrier_rules() {
  return {{kGwsBarrier, arrive_at_barrier},
          {"gws_poll", [](Translation& in) { add_to_barrier(in, word(0), kLatest); }},
          {"s_gws_repeat", repeat_in_same_phase}};
}

}  // namespace gpusim::isa::amdgcn
