// Opcodes and what the compiler knows of them; the table itself is opcodes.def.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace gpusim::isa {

enum class Effect : std::uint8_t {
  Pure,            // a function of the lane's own sources
  CrossLane,       // depends on which lanes are active, so it stays in its block
  CrossLaneReads,  // the same, and reads memory
  Reads,
  Writes,
  Updates,   // reads and writes memory
  Orders,    // no memory access moves across it
  Ends,      // a terminator
  Machine,   // only in allocated code: masks, spills and waits
  Internal,  // only inside the compiler
};

// What passes ask of an opcode beyond its effect. An opcode with none is vector arithmetic on integers and floats.
enum class Fact : std::uint8_t {
  Integers,      // refuses floats
  Floats,        // refuses all else
  Predicates,    // works on predicates too, by a handler of its own in sim/exec/ops/move.cpp
  Copies,        // copies a float without arithmetic, so it takes no -x and |x|
  Commutes,      // its first two sources may be swapped
  BasicScalar,   // on integers, any scalar unit runs it
  FullScalar,    // on integers, only a full one does
  Sequence,      // many machine instructions unless .approx: worth a branch around it, and never recomputed
  OneFlop,       // for each float of its result
  TwoFlops,      // the same
  Stores,        // writes the sources after its address to memory
  JoinsResults,  // they need adjacent registers
  JoinsSources,  // the same, but for an address or a callee
  AcrossBlocks,  // other blocks can tell when it runs
  Asynchronous,  // it starts work that outlasts it, or meets other waves at an mbarrier, in a warpgroup or in a cluster
  OptionalMode,
  // The hardware that it needs.
  CopyEngine,
  Warpgroups,
  Clusters,
};

template <class... Facts>
constexpr std::uint32_t fact_bits(Facts... facts) {
  return (0U | ... | (1U << static_cast<int>(facts)));
}

enum class Opcode : std::uint8_t {
#define GPUSIM_OPCODE(name, ...) name,
#include "isa/ir/opcodes.def"
#undef GPUSIM_OPCODE
};

struct OpcodeInfo {
  std::string_view mnemonic;
  std::string_view signature;
  Effect effect;
  std::uint32_t facts;
  std::string_view modes;  // separated by spaces; one is required, but for Fact::OptionalMode
  std::string_view meaning;
};

// Indexed by Opcode.
inline constexpr auto kOpcodes = [] {
  using enum Fact;
  return std::to_array<OpcodeInfo>({
#define GPUSIM_OPCODE(name, mnemonic, signature, effect, cost, facts, modes, meaning) \
  {mnemonic, signature, Effect::effect, fact_bits facts, modes, meaning},
#include "isa/ir/opcodes.def"
#undef GPUSIM_OPCODE
  });
}();

constexpr const OpcodeInfo& info(Opcode opcode) { return kOpcodes[static_cast<std::size_t>(opcode)]; }
constexpr std::string_view name_of(Opcode opcode) { return info(opcode).mnemonic; }
constexpr bool has_fact(Opcode opcode, Fact fact) { return (info(opcode).facts & fact_bits(fact)) != 0; }

constexpr bool is_one_of(Opcode opcode, std::initializer_list<Opcode> opcodes) {
  for (const Opcode listed : opcodes) {
    if (listed == opcode) return true;
  }
  return false;
}

constexpr bool is_wgmma(Opcode opcode) { return is_one_of(opcode, {Opcode::Wgmma, Opcode::WgmmaRs}); }
constexpr bool is_matrix_product(Opcode opcode) {
  return is_one_of(opcode, {Opcode::MatrixMad, Opcode::WaveMatrixMad}) || is_wgmma(opcode);
}

}  // namespace gpusim::isa
