#include "isa/front/ptx/synchronisation.hpp"

#include "isa/front/ptx/access.hpp"

namespace gpusim::isa::ptx {
namespace {

void lower_barrier(Lowering& in) {
  if (in.has("cluster")) throw Unsupported(needs_unmodelled("clusters"));
  in.take("cta");
  // `bar` promises that the whole warp executes this very instruction.
  const Flags flags = in.take("aligned") || in.name() == "bar" ? Flags() : Flag::Sync;
  const bool within_warp = in.take("warp");
  const std::string_view kind = in.require_any({"sync", "arrive", "red"});
  if (within_warp) return in.emit({.opcode = Opcode::Order, .flags = Flag::Sync}, {}, {in.source(0, Type::U32)});
  if (kind == "arrive")
    return in.emit({.opcode = Opcode::BarrierArrive, .flags = flags}, {}, in.sources(0, 2, Type::U32));
  if (kind == "sync")
    return in.emit({.opcode = Opcode::Barrier, .flags = flags}, {}, in.sources(0, in.size() > 1 ? 2 : 1, Type::U32));

  const Mode mode = in.take_mode({{"popc", Mode::Count}, {"and", Mode::All}, {"or", Mode::Any}});
  const Type type = in.take_type();
  Operands sources = in.sources(1, in.size() > 3 ? 2 : 1, Type::U32);
  sources.insert(sources.begin(), in.source(sources.size() + 1, Type::Pred));
  const Operand total = in.compute({.opcode = Opcode::BarrierReduce, .mode = mode, .flags = flags}, sources);
  in.assign(in.term(0), type, type == Type::Pred ? in.compare(Mode::Ne, Type::U32, total, word(0)) : total);
}

void lower_fence(Lowering& in) {
  const bool is_proxy = in.take("proxy") || in.take("mbarrier_init");
  if (is_proxy) {
    in.take_any({"alias", "async"});
    in.take_any({"global", "shared", "shared::cta", "shared::cluster"});
  }
  in.take("gl");
  in.emit({take_ordering(in).within_block || is_proxy ? Opcode::Order : Opcode::Fence}, {}, {});
}

// No other grid runs, and sleeping changes no result.
void lower_pause(Lowering& in) {
  in.take_any({"u32", "wait", "launch_dependents", "mask"});
  if (in.size() > 0) in.source(0, Type::U32);
  in.emit({Opcode::Order}, {}, {});
}

// An mbarrier's low word is the count that each phase expects. Its high word holds the arrivals still pending, and the
// phase in its top bit.
constexpr std::uint32_t kPhase = 1U << 31;

Operand update_barrier(Lowering& in, const Address& barrier, Operand change) {
  return in.compute({.opcode = Opcode::Atomic, .type = Type::U64, .mode = Mode::Add, .space = Space::Shared},
                    {barrier.base, change}, barrier.offset);
}

// Gives the barrier's state before the arrival.
Operand arrive(Lowering& in, const Address& barrier, Operand count, bool drops) {
  in.emit({Opcode::Order}, {}, {});
  const Operand fewer = in.compute({Opcode::Pack}, {drops ? count : word(0), count});
  const Operand before = update_barrier(in, barrier, in.compute(Opcode::Neg, Type::I64, {fewer}));
  auto [expected, pending] = in.unpack(before);
  if (drops) expected = in.u32(Opcode::Sub, {expected, count});
  const Operand completes = in.compare(Mode::Eq, Type::U32, in.u32(Opcode::And, {pending, word(~kPhase)}), count);
  const Operand next_phase = in.select(Type::U32, completes, in.u32(Opcode::Or, {expected, word(kPhase)}), word(0));
  update_barrier(in, barrier, in.compute({Opcode::Pack}, {word(0), next_phase}));
  return before;
}

void lower_wait(Lowering& in, const Address& barrier) {
  const Operand now =
      in.compute({.opcode = Opcode::Load, .type = Type::U32, .space = Space::Shared, .flags = Flag::Volatile},
                 {in.u32(Opcode::Add, {barrier.base, word(4)})}, barrier.offset);
  const Operand then = in.take("parity") ? in.u32(Opcode::ShiftLeft, {in.source(2, Type::U32), word(31)})
                                         : in.unpack(in.source(2, Type::U64)).second;
  if (in.size() > 3) in.term(3);  // how long to try
  in.assign(in.term(0), Type::Pred, in.compare(Mode::Lt, Type::I32, in.u32(Opcode::Xor, {now, then}), word(0)));
  in.emit({Opcode::Order}, {}, {});
}

void lower_mbarrier(Lowering& in) {
  if (in.has("expect_tx") || in.has("complete_tx"))
    throw Unsupported(needs_unmodelled("the tensor memory accelerator"));
  const std::string_view kind =
      in.require_any({"init", "inval", "arrive", "arrive_drop", "test_wait", "try_wait", "pending_count"});
  take_ordering(in);
  in.take("noComplete");
  in.require_any({"b64"});
  if (kind == "pending_count")
    return in.emit_result({Opcode::And, Type::U32}, {in.unpack(in.source(1, Type::U64)).second, word(~kPhase)});
  const Address barrier = shared_address_of(in, in.term(kind.starts_with("in") ? 0 : 1), take_space(in));
  if (kind == "init") {
    const Operand state = in.compute({Opcode::Pack}, {in.source(1, Type::U32), in.source(1, Type::U32)});
    in.emit({.opcode = Opcode::Store, .type = Type::U64, .space = Space::Shared}, {}, {barrier.base, state},
            barrier.offset);
  } else if (kind.starts_with("arrive")) {
    in.assign(in.term(0), Type::B64,
              arrive(in, barrier, in.size() > 2 ? in.source(2, Type::U32) : word(1), kind == "arrive_drop"));
  } else if (kind.ends_with("wait")) {
    lower_wait(in, barrier);
  }
}

}  // namespace

void arrive_after_copies(Lowering& in) {
  in.require_any({"arrive"});
  in.require_any({"b64"});
  const Address barrier = shared_address_of(in, in.term(0), take_space(in));
  // Without .noinc the pending count is first raised by one, which cancels the arrival.
  if (in.take("noinc")) arrive(in, barrier, word(1), false);
}

Rules synchronisation_rules() {
  return {{"bar", lower_barrier},          {"barrier", lower_barrier},   {"membar", lower_fence},
          {"fence", lower_fence},          {"mbarrier", lower_mbarrier}, {"nanosleep", lower_pause},
          {"griddepcontrol", lower_pause}, {"pmevent", lower_pause}};
}

}  // namespace gpusim::isa::ptx
