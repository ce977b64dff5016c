#include "isa/front/ptx/clusters.hpp"

#include "isa/front/ptx/access.hpp"
#include "isa/front/ptx/special_registers.hpp"
#include "isa/ir/address_space.hpp"

namespace gpusim::isa::ptx {
namespace {

// A generic address keeps its window, which is its high word.
void lower_mapa(Lowering& in) {
  in.take("shared::cluster");
  const bool is_wide = in.require_any({"u32", "u64"}) == "u64";
  const Operation map{Opcode::MapShared};
  const Operand rank = in.source(2, Type::U32);
  if (!is_wide) return in.emit_result(map, {in.source(1, Type::U32), rank});
  const std::pair<Operand, Operand> address = in.unpack(in.source(1, Type::U64));
  in.emit_result({Opcode::Pack}, {in.compute(map, {address.first, rank}), address.second});
}

void lower_getctarank(Lowering& in) {
  in.needs(Fact::Clusters);
  in.take("shared::cluster");
  in.require_any({"u32", "u64"});
  const Operand block = in.u32(Opcode::ShiftRight, {in.source(in.term(1), Type::U32), word(kClusterRankShift)});
  in.emit_result({Opcode::Select, Type::B32},
                 {in.compare(Mode::Eq, Type::U32, block, word(0)), special_register(in, "%cluster_ctarank"),
                  in.u32(Opcode::Sub, {block, word(1)})});
}

}  // namespace

void lower_cluster_barrier(Lowering& in) {
  const bool arrives = in.require_any({"arrive", "wait"}) == "arrive";
  // An arrival releases unless it says otherwise, and ptxas makes that a fence across the GPU.
  if (arrives && !in.has("relaxed")) in.emit({Opcode::Fence}, {}, {});
  take_ordering(in);
  in.emit({.opcode = arrives ? Opcode::ClusterArrive : Opcode::ClusterWait,
           .flags = in.take("aligned") ? Flags() : Flag::Sync},
          {}, {});
}

Rules cluster_rules() { return {{"mapa", lower_mapa}, {"getctarank", lower_getctarank}}; }

}  // namespace gpusim::isa::ptx
