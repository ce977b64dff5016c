// The suffixes that refine an opcode, and their spellings. No spelling stands in two tables.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gpusim::isa {

enum class Space : std::uint8_t { None, Generic, Global, Shared, Local, Constant, Param };
inline constexpr auto kSpaceNames =
    std::to_array<std::string_view>({"", "generic", "global", "shared", "local", "const", "param"});

constexpr bool is_read_only(Space space) { return space == Space::Constant || space == Space::Param; }

// Default rounds to nearest even too, but lets the compiler fuse a multiply with an add.
enum class Rounding : std::uint8_t { Default, Nearest, Zero, Down, Up, NearestAway };
inline constexpr auto kRoundingNames = std::to_array<std::string_view>({"", "rn", "rz", "rm", "rp", "rna"});

// The variant of an opcode; each opcode lists those it accepts.
// clang-format off
enum class Mode : std::uint8_t {
  None,
  Eq, Ne, Lt, Le, Gt, Ge, Equ, Neu, Ltu, Leu, Gtu, Geu, Ordered, Unordered,
  Add, Min, Max, And, Or, Xor, Inc, Dec, Exchange, CompareSwap,
  Index, Up, Down, Push, Any, All, Same, Count,
  Finite, Infinite, Number, NotNumber, Normal, Subnormal,
  Dim1, Dim2, Dim3,
  M8N8K4, M8N8K16, M16N8K4, M16N8K8, M16N8K16, M16N8K32,
  M4N4K1, M4N4K2, M4N4K4, M16N16K1, M16N16K2, M16N16K4, M16N16K8, M16N16K16, M16N16K32,
  M32N32K1, M32N32K2, M32N32K4, M32N32K8, M32N32K16, W16N16K16,
};
inline constexpr auto kModeNames = std::to_array<std::string_view>({
    "",
    "eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "ordered", "unordered",
    "add", "min", "max", "and", "or", "xor", "inc", "dec", "exchange", "cas",
    "index", "up", "down", "push", "any", "all", "same", "count",
    "finite", "infinite", "number", "notnumber", "normal", "subnormal",
    "1d", "2d", "3d",
    "m8n8k4", "m8n8k16", "m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32",
    "m4n4k1", "m4n4k2", "m4n4k4", "m16n16k1", "m16n16k2", "m16n16k4", "m16n16k8", "m16n16k16", "m16n16k32",
    "m32n32k1", "m32n32k2", "m32n32k4", "m32n32k8", "m32n32k16", "w16n16k16",
});
// clang-format on

// Of the matrices of an mma; its mode's name is the one statement of them.
struct MatrixShape {
  int rows = 0, columns = 0, depth = 0;  // m, n and k
  constexpr int volume() const { return rows * columns * depth; }
};

constexpr MatrixShape shape_of(Mode mode) {
  MatrixShape shape;
  int* size = &shape.rows;
  for (const char letter : kModeNames[static_cast<std::size_t>(mode)].substr(1)) {
    if (letter == 'n' || letter == 'k') {
      size = letter == 'n' ? &shape.columns : &shape.depth;
    } else {
      *size = *size * 10 + (letter - '0');
    }
  }
  return shape;
}

enum class Flag : std::uint8_t {
  FlushToZero,
  Saturate,
  Approximate,
  PropagateNan,
  Relu,
  Clamp,     // a funnel shift's amount stops at 32 and does not wrap
  ReadOnly,  // nothing writes this memory during the launch, so the load may move freely
  Volatile,  // the access stays in order and is served by L2
  BypassL1,
  Transpose,
  Finite,      // a conversion that overflows gives the largest finite value
  Mixed,       // the second matrix has the other 8-bit type of the same kind: u8 for i8, e5m2 for e4m3, and the reverse
  Sync,        // the lanes of the member mask meet, even if they come to different instructions
  Unaligned,   // the access may have any address
  TransposeB,  // of a wgmma, whose Transpose is that of a: in memory its rows or columns, and not its depth, run
               // fastest
  Negate,      // the product is subtracted
  Sparse,      // half of the first matrix is zero, and left out
  Commit,      // the wgmma closes its group
  Drop,        // later phases of the mbarrier expect that many arrivals fewer
  Read,
  Once,    // only the first active lane starts a copy
  Im2col,  // a tensor copy of pixels; behind a load's coordinates comes an offset for each axis but the outer two
};
inline constexpr auto kFlagNames = std::to_array<std::string_view>(
    {"ftz",   "sat",  "approx",    "nan",     "relu",   "clamp",  "readonly", "volatile", "l2",   "trans", "satfinite",
     "mixed", "sync", "unaligned", "trans_b", "negate", "sparse", "commit",   "drop",     "read", "once",  "im2col"});

class Flags {
 public:
  constexpr Flags() = default;
  constexpr Flags(Flag flag) { set(flag); }  // NOLINT(google-explicit-constructor)
  constexpr bool has(Flag flag) const { return (bits_ >> static_cast<int>(flag) & 1U) != 0; }
  constexpr bool any() const { return bits_ != 0; }
  constexpr void set(Flag flag) { bits_ |= 1U << static_cast<int>(flag); }
  constexpr void clear(Flag flag) { bits_ &= ~(1U << static_cast<int>(flag)); }
  constexpr bool operator==(const Flags&) const = default;

 private:
  std::uint32_t bits_ = 0;
};

// Cross-lane operations work within this many lanes whatever the size of a wave, but for the wave_ ones.
inline constexpr int kWarpLanes = 32;

// Read by `mov` only. All are 32 bits wide but Clock.
// clang-format off
enum class Special : std::uint8_t {
  ThreadX, ThreadY, ThreadZ, BlockX, BlockY, BlockZ, BlockSizeX, BlockSizeY, BlockSizeZ, GridSizeX, GridSizeY, GridSizeZ,
  Lane,         // within the 32-lane warp, on every architecture
  WaveLane,     // within the wave
  Warp,         // the thread's index in its block, over 32
  Sm, SmCount, DynamicSharedBytes,
  Frame,        // the local address at which the running function's frame starts
  // A launch without clusters has clusters of one block.
  ClusterX, ClusterY, ClusterZ, ClusterCountX, ClusterCountY, ClusterCountZ,
  ClusterBlockX, ClusterBlockY, ClusterBlockZ, ClusterSizeX, ClusterSizeY, ClusterSizeZ,
  ClusterRank, ClusterBlocks,
  HasClusters,  // 1 if the kernel or the launch gives them a size
  Clock,
};
// clang-format on
inline constexpr auto kSpecialNames = std::to_array<std::string_view>({"thread.x",
                                                                       "thread.y",
                                                                       "thread.z",
                                                                       "block.x",
                                                                       "block.y",
                                                                       "block.z",
                                                                       "block_size.x",
                                                                       "block_size.y",
                                                                       "block_size.z",
                                                                       "grid_size.x",
                                                                       "grid_size.y",
                                                                       "grid_size.z",
                                                                       "lane",
                                                                       "wave_lane",
                                                                       "warp",
                                                                       "sm",
                                                                       "sm_count",
                                                                       "dynamic_shared_bytes",
                                                                       "frame",
                                                                       "cluster.x",
                                                                       "cluster.y",
                                                                       "cluster.z",
                                                                       "cluster_count.x",
                                                                       "cluster_count.y",
                                                                       "cluster_count.z",
                                                                       "cluster_block.x",
                                                                       "cluster_block.y",
                                                                       "cluster_block.z",
                                                                       "cluster_size.x",
                                                                       "cluster_size.y",
                                                                       "cluster_size.z",
                                                                       "cluster_rank",
                                                                       "cluster_blocks",
                                                                       "has_clusters",
                                                                       "clock"});

constexpr std::string_view name_of(Space space) { return kSpaceNames[static_cast<std::size_t>(space)]; }
constexpr std::string_view name_of(Rounding rounding) { return kRoundingNames[static_cast<std::size_t>(rounding)]; }
constexpr std::string_view name_of(Mode mode) { return kModeNames[static_cast<std::size_t>(mode)]; }
constexpr std::string_view name_of(Flag flag) { return kFlagNames[static_cast<std::size_t>(flag)]; }
constexpr std::string_view name_of(Special special) { return kSpecialNames[static_cast<std::size_t>(special)]; }

template <class Enum, std::size_t N>
constexpr std::optional<Enum> find_name(const std::array<std::string_view, N>& names, std::string_view name) {
  for (std::size_t i = 0; i < N; ++i) {
    if (names[i] == name && !name.empty()) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace gpusim::isa
