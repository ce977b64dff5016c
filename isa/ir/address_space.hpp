// Where things lie in the 64-bit generic address space. Global addresses are generic ones as they stand.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "isa/ir/modifiers.hpp"

namespace gpusim::isa {

// Functions have addresses only so that pointers can name them.
inline constexpr std::uint64_t kFunctionBase = 0x0000'0001'0000'0000;
inline constexpr std::uint64_t kFunctionStride = 16;
constexpr std::uint64_t function_address(std::uint32_t index) { return kFunctionBase + index * kFunctionStride; }
// The compiler lays out a program's global variables from here, and the launch its buffers from there.
inline constexpr std::uint64_t kGlobalVariableBase = 0x0000'0010'0000'0000;
inline constexpr std::uint64_t kBufferBase = 0x0000'0100'0000'0000;

// Where a module's functions and global variables start. The defaults are those of the first module.
struct SymbolBases {
  std::uint64_t functions = kFunctionBase;
  std::uint64_t variables = kGlobalVariableBase;
  // Global variables that memory already points to, or that other builds share, keep these addresses.
  std::map<std::string, std::uint64_t, std::less<>> pinned;
};

// Each 32-bit space appears in a window of 4 GiB; the low word of a generic address in it is the address in that space.
constexpr std::uint64_t window_base(Space space) {
  switch (space) {
    case Space::Shared: return 0x0000'7F01'0000'0000;
    case Space::Local: return 0x0000'7F02'0000'0000;
    case Space::Constant: return 0x0000'7F03'0000'0000;
    case Space::Param: return 0x0000'7F04'0000'0000;
    default: return 0;
  }
}

constexpr Space space_of_generic(std::uint64_t address) {
  for (const Space space : {Space::Shared, Space::Local, Space::Constant, Space::Param}) {
    if (address >> 32 == window_base(space) >> 32) return space;
  }
  return Space::Global;
}

// A shared address names a block of the cluster from this bit up: in imported code by its rank, and in the built-in
// compiler's by the rank plus one. There 0 is the block that uses the address, as in those of variables.
inline constexpr int kClusterRankShift = 24;
inline constexpr std::uint32_t kSharedOffsetMask = (1U << kClusterRankShift) - 1;

inline constexpr std::uint32_t kConstantBytes = 64 * 1024;
// Imported code has the compiler's own tables behind the user's constants.
inline constexpr std::uint32_t kImportedConstantBytes = 4 * kConstantBytes;
inline constexpr std::uint32_t kMaxStackBytes = 512 * 1024;  // a thread's, as in CUDA

}  // namespace gpusim::isa
