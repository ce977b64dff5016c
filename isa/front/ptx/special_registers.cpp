#include "isa/front/ptx/special_registers.hpp"

#include <map>
#include <string>

#include "isa/front/ptx/declarations.hpp"

namespace gpusim::isa::ptx {
namespace {

constexpr std::uint64_t kGridWorkspaceBytes = 16;
constexpr std::uint64_t kReservedSharedBytes = 1024;
constexpr std::uint32_t kSharedUnit = 128;  // in which shared memory is allocated since sm_80
constexpr int kEnvironmentRegisters = 32;
// The PTX manual defines .w of these vectors as 0.
constexpr std::size_t kUnusedComponent = 3;

const std::map<std::string_view, Special> kVectors{{"%tid", Special::ThreadX},
                                                   {"%ntid", Special::BlockSizeX},
                                                   {"%ctaid", Special::BlockX},
                                                   {"%nctaid", Special::GridSizeX},
                                                   {"%clusterid", Special::ClusterX},
                                                   {"%nclusterid", Special::ClusterCountX},
                                                   {"%cluster_ctaid", Special::ClusterBlockX},
                                                   {"%cluster_nctaid", Special::ClusterSizeX}};
const std::map<std::string_view, Special> kScalars{{"%laneid", Special::Lane},
                                                   {"%warpid", Special::Warp},
                                                   {"%smid", Special::Sm},
                                                   {"%nsmid", Special::SmCount},
                                                   {"%cluster_ctarank", Special::ClusterRank},
                                                   {"%cluster_nctarank", Special::ClusterBlocks},
                                                   {"%clock64", Special::Clock},
                                                   {"%globaltimer", Special::Clock},
                                                   {"%dynamic_smem_size", Special::DynamicSharedBytes}};
const std::map<std::string_view, std::uint32_t> kConstants{
    {"%nwarpid", 64}, {"%gridid", 1}, {"%current_graph_exec", 0}};

Operand read(Lowering& in, Special special) {
  return in.compute(Opcode::Mov, special == Special::Clock ? Type::U64 : Type::U32, {Operand::of(special)});
}

Operand lane_mask(Lowering& in, std::string_view relation) {
  const auto from_lane = [&](std::uint32_t bits) {
    return in.u32(Opcode::ShiftLeft, {word(bits), read(in, Special::Lane)});
  };
  if (relation == "eq") return from_lane(1);
  if (relation == "ge" || relation == "gt") return from_lane(relation == "ge" ? ~0U : ~1U);
  if (relation == "lt" || relation == "le") return in.u32(Opcode::Not, {from_lane(relation == "lt" ? ~0U : ~1U)});
  return {};
}

// Cooperative groups find the barrier for grid.sync() through %envreg1 and %envreg2.
Operand environment(Lowering& in, std::string_view number) {
  int index = 0;
  while (index < kEnvironmentRegisters && number != std::to_string(index)) ++index;
  if (index == kEnvironmentRegisters) return {};
  if (index != 1 && index != 2) return word(0);
  const auto [low, high] =
      in.unpack(in.context().module().driver_variable("grid_workspace", Space::Global, kGridWorkspaceBytes));
  return index == 1 ? high : low;
}

// Static shared memory ends where the dynamic part starts.
Operand allocated_shared_bytes(Lowering& in, std::uint64_t reserved) {
  const Operand end = in.u32(Opcode::Add3, {in.context().module().driver_variable("dynamic_shared", Space::Shared, 0),
                                            read(in, Special::DynamicSharedBytes), word(reserved + kSharedUnit - 1)});
  return in.u32(Opcode::And, {end, word(~(kSharedUnit - 1))});
}

}  // namespace

Operand special_register(Lowering& in, std::string_view name) {
  const std::string_view stem = name.substr(0, name.find('.'));
  if (const std::optional<std::size_t> axis = find_component(name.substr(stem.size()))) {
    const auto found = kVectors.find(stem);
    if (found == kVectors.end()) return {};
    if (*axis == kUnusedComponent) return word(0);
    return read(in, static_cast<Special>(static_cast<std::size_t>(found->second) + *axis));
  }
  if (const auto found = kScalars.find(name); found != kScalars.end()) return read(in, found->second);
  if (const auto found = kConstants.find(name); found != kConstants.end()) return word(found->second);
  if (name == "%clock" || name == "%globaltimer_lo") return in.unpack(read(in, Special::Clock)).first;
  if (name == "%clock_hi" || name == "%globaltimer_hi") return in.unpack(read(in, Special::Clock)).second;
  if (name == "%is_explicit_cluster") return in.compare(Mode::Ne, Type::U32, read(in, Special::HasClusters), word(0));
  if (name == "%total_smem_size") return allocated_shared_bytes(in, 0);
  if (name == "%aggr_smem_size") return allocated_shared_bytes(in, kReservedSharedBytes);
  if (name.starts_with("%lanemask_")) return lane_mask(in, name.substr(name.find('_') + 1));
  if (name.starts_with("%envreg")) return environment(in, name.substr(name.find('g') + 1));
  if (name == "%reserved_smem_offset_0" || name == "%reserved_smem_offset_1" || name == "%reserved_smem_offset_begin") {
    return in.context().module().driver_variable("reserved_shared", Space::Shared, kReservedSharedBytes);
  }
  if (name.starts_with("%pm") || name.find("_smem_") != std::string_view::npos) {
    throw Unsupported("reads " + std::string(name) + ", which gpusim does not have");
  }
  return {};
}

}  // namespace gpusim::isa::ptx
