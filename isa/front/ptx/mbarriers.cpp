#include "isa/front/ptx/mbarriers.hpp"

#include "isa/front/ptx/access.hpp"
#include "isa/ir/mbarrier.hpp"

namespace gpusim::isa::ptx {
namespace {

Address take_barrier(Lowering& in, std::size_t index) { return shared_address_of(in, in.term(index), take_space(in)); }

// A field of the state that an arrival gave. Those that PTX can ask for lie in its high word.
Operand field_of_state(Lowering& in, std::size_t index, BitField field) {
  const Operand high = in.unpack(in.source(index, Type::U64)).second;
  return in.u32(Opcode::BitExtract, {high, word(field.first - 32), word(field.bits)});
}

void lower_arrive(Lowering& in, bool drops) {
  in.take("noComplete");
  const Address barrier = take_barrier(in, 1);
  Operands sources{barrier.base};
  if (in.take("expect_tx")) {
    sources.insert(sources.end(), {word(1), in.source(2, Type::U32)});
  } else if (in.size() > 2) {
    sources.push_back(in.source(2, Type::U32));
  }
  in.emit({.opcode = Opcode::MbarrierArrive, .flags = drops ? Flag::Drop : Flags()},
          in.term(0).is_sink() ? Operands{} : Operands{in.result(0, Type::B64)}, sources, barrier.offset);
}

void lower_wait(Lowering& in, Opcode opcode) {
  const Address barrier = take_barrier(in, 1);
  const Operand parity = in.take("parity") ? in.source(2, Type::U32) : field_of_state(in, 2, kMbarrierParity);
  if (opcode == Opcode::MbarrierWait && in.size() > 3) in.term(3);  // how long to try
  in.emit({opcode}, {in.result(0, Type::Pred)}, {barrier.base, parity}, barrier.offset);
}

void lower_mbarrier(Lowering& in) {
  const std::string_view kind = in.require_any(
      {"init", "inval", "arrive", "arrive_drop", "expect_tx", "complete_tx", "test_wait", "try_wait", "pending_count"});
  if (in.has("cluster") && kind.starts_with("arrive") && !in.has("relaxed")) in.emit({Opcode::Fence}, {}, {});
  take_ordering(in);
  in.require_any({"b64"});
  if (kind.starts_with("arrive")) return lower_arrive(in, kind == "arrive_drop");
  if (kind.ends_with("wait")) return lower_wait(in, kind == "try_wait" ? Opcode::MbarrierWait : Opcode::MbarrierTest);
  if (kind == "pending_count") {
    const Operand pending = in.compute(Opcode::Neg, Type::I32, {field_of_state(in, 1, kMbarrierPending)});
    return in.emit_result({Opcode::And, Type::U32}, {pending, word(kMostMbarrierCount)});
  }
  const Address barrier = take_barrier(in, 0);
  if (kind == "inval") return;
  const Operand count = in.source(1, Type::U32);
  if (kind == "init") return in.emit({Opcode::MbarrierInit}, {}, {barrier.base, count}, barrier.offset);
  const Operand bytes = kind == "expect_tx" ? count : in.compute(Opcode::Neg, Type::I32, {count});
  in.emit({Opcode::MbarrierArrive}, {}, {barrier.base, word(0), bytes}, barrier.offset);
}

}  // namespace

void lower_copy_arrive(Lowering& in) {
  in.require_any({"arrive"});
  in.require_any({"b64"});
  const Address barrier = take_barrier(in, 0);
  // Without .noinc the pending count is first raised by one, which cancels the arrival.
  in.emit({Opcode::CopyArrive}, {}, {barrier.base, word(in.take("noinc") ? 1 : 0)}, barrier.offset);
}

Rules mbarrier_rules() { return {{"mbarrier", lower_mbarrier}}; }

}  // namespace gpusim::isa::ptx
