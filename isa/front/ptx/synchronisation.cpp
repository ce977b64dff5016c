#include "isa/front/ptx/synchronisation.hpp"

#include "isa/front/ptx/access.hpp"
#include "isa/front/ptx/clusters.hpp"
#include "isa/ir/tensor_map.hpp"

namespace gpusim::isa::ptx {
namespace {

void lower_barrier(Lowering& in) {
  if (in.take("cluster")) return lower_cluster_barrier(in);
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

void lower_proxy_fence(Lowering& in) {
  const std::string_view proxy = in.require_any({"alias", "async", "async::generic", "tensormap::generic"});
  in.take_any({"global", "shared", "shared::cta", "shared::cluster"});
  if (proxy == "tensormap::generic") in.needs(Fact::CopyEngine);
  if (take_ordering(in).acquires && proxy == "tensormap::generic") {
    address_of(in, in.term(0), Space::Generic);
    if (in.immediate(1) != kTensorMapBytes) in.refuse(in.term(1), "expected 128, the size of a tensor map");
  }
  in.emit({proxy == "alias" ? Opcode::Order : Opcode::ProxyFence}, {}, {});
}

void lower_fence(Lowering& in) {
  // These order only shared memory, which no cache stands before.
  const bool is_restricted =
      !in.take_any({"mbarrier_init", "sync_restrict::shared::cta", "sync_restrict::shared::cluster"}).empty();
  if (in.take("proxy")) return lower_proxy_fence(in);
  in.take("gl");
  in.emit({take_ordering(in).within_block || is_restricted ? Opcode::Order : Opcode::Fence}, {}, {});
}

// No other grid runs, and sleeping changes no result.
void lower_pause(Lowering& in) {
  in.take_any({"u32", "wait", "launch_dependents", "mask"});
  if (in.size() > 0) in.source(0, Type::U32);
  in.emit({Opcode::Order}, {}, {});
}

}  // namespace

Rules synchronisation_rules() {
  return {{"bar", lower_barrier},     {"barrier", lower_barrier},      {"membar", lower_fence}, {"fence", lower_fence},
          {"nanosleep", lower_pause}, {"griddepcontrol", lower_pause}, {"pmevent", lower_pause}};
}

}  // namespace gpusim::isa::ptx
