// The letter case of PTX's opcodes and suffixes, which ptxas insists on.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace gpusim::isa::ptx {

// Eviction priorities, prefetch sizes and the cache policy.
inline constexpr auto kCacheHints =
    std::to_array<std::string_view>({"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last",
                                     "L1::no_allocate", "L2::evict_normal", "L2::evict_unchanged", "L2::evict_first",
                                     "L2::evict_last", "L2::cache_hint", "L2::64B", "L2::128B", "L2::256B"});

// An opcode with its suffixes, as PTX spells it: "ld.global.L2::128B.u32" for "LD.global.l2::128b.U32".
std::string in_ptx_case(std::string_view opcode);

}  // namespace gpusim::isa::ptx
