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
  Updates,  // reads and writes memory
  Orders,   // no memory access moves across it
  Ends,     // a terminator
  Machine,
  Internal,
};

enum class Opcode : std::uint8_t {
#define GPUSIM_OPCODE(name, ...) name,
#include "isa/ir/opcodes.def"
#undef GPUSIM_OPCODE
};

struct OpcodeInfo {
  std::string_view mnemonic;
  std::string_view signature;
  Effect effect;
  std::string_view modes;  // separated by spaces; if there are any, one is required
  std::string_view meaning;
};

// Indexed by Opcode.
inline constexpr auto kOpcodes = std::to_array<OpcodeInfo>({
#define GPUSIM_OPCODE(name, mnemonic, signature, effect, modes, meaning) \
  {mnemonic, signature, Effect::effect, modes, meaning},
#include "isa/ir/opcodes.def"
#undef GPUSIM_OPCODE
});

constexpr const OpcodeInfo& info(Opcode opcode) { return kOpcodes[static_cast<std::size_t>(opcode)]; }
constexpr std::string_view name_of(Opcode opcode) { return info(opcode).mnemonic; }

constexpr bool is_one_of(Opcode opcode, std::initializer_list<Opcode> opcodes) {
  for (const Opcode listed : opcodes) {
    if (listed == opcode) return true;
  }
  return false;
}

}  // namespace gpusim::isa
