// A kernel compiled for one GPU, and how much of it stays resident.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "isa/alloc/explain.hpp"
#include "isa/compile.hpp"
#include "isa/support/digest.hpp"
#include "sim/config/arch.hpp"
#include "sim/input/input.hpp"
#include "sim/toolchain/compiler_report.hpp"

namespace gpusim::sim {

// The registers that a production compiler reported, which are then the built-in allocator's budget, and decide
// residency.
struct RealRegisters {
  int vgprs = 0;
  int agprs = 0;
  std::optional<int> sgprs;
  RegisterPadding padding;
};

// Auto is the vendor's compiler wherever the input, the GPU, the options and the installed tools allow it.
enum class Compiler : std::uint8_t { Auto, Real, BuiltIn };
inline constexpr auto kCompilerNames = std::to_array<std::string_view>({"auto", "real", "built-in"});
// Gives the default, by one of those names.
inline constexpr const char* kCompilerVariable = "GPUSIM_COMPILER";
// Throws InputError.
Compiler default_compiler();

struct BuildOptions {
  isa::CompileOptions compile;  // the kernel, the block and dynamic shared memory come from the input
  std::optional<RealRegisters> real_registers;
  std::optional<Compiler> compiler;
  // What rules the vendor's compiler out, such as "--strategy is for the built-in allocator".
  std::string obstacle;
  // The built-in allocator does not lower its budget to let the block launch, as a compiler that never sees the launch
  // cannot.
  bool ignores_block = false;
  // A budget that the vendor's compiler refuses is an error even under Auto, since it is to be compared with others.
  bool keeps_compiler = false;
};

// Whose code a build is.
struct CompilerUsed {
  std::string name;
  std::string version;
  std::vector<std::string> flags;
  std::string why;  // it is the built-in one, if nobody asked for that
};

// The budget_origin of a build for which the vendor's compiler was given no cap.
inline constexpr std::string_view kUncappedOrigin = "ptxas";

inline constexpr std::string_view kWhatIf =
    "What if: this is NVIDIA's PTX on an AMD GPU, and no AMD compiler would produce this code. For advice, give a .hip "
    "file.";

struct Build {
  isa::Compiled compiled;
  isa::Usage usage;
  isa::Occupancy occupancy;
  bool block_is_assumed = false;  // nothing gave a block size
  bool has_real_registers = false;
  bool is_padded =
      false;  // `usage` has registers that the compiler claims only to hold the kernel to a number of waves
  bool is_what_if = false;  // PTX on an AMD GPU, which no compiler of that vendor would make this code of
  CompilerUsed compiler;
  std::optional<Digest> code_digest;  // builds of one kernel that share one are the same
  // Of the vendor's compiler's builds only.
  std::shared_ptr<const std::string> recording;
  isa::Peak peak;
  std::optional<int> reported_waves;  // of a SIMD, where the compiler says

  bool is_real() const { return recording != nullptr; }
  const isa::Function& kernel() const { return compiled.program.functions.front(); }
  std::uint32_t max_regs() const { return compiled.program.allocated.value().max_regs; }
};

// Throws InputError. A kernel that is too large to launch still builds.
Build build_kernel(const Arch& arch, const Input& input, const BuildOptions& options = {});

// Fills in the usage and the occupancy from the compiler's summary and the launch.
void find_occupancy(const Arch& arch, const Input& input, Build& build);

// Changes the usage only if the padding lowers the occupancy.
void pad_registers(const Arch& arch, const RegisterPadding& padding, Build& build);

// Of a thread, in scratch and in shared memory.
std::uint32_t spilled_bytes(const Build& build);

// Whether a block can be resident, and with it the rest of its cluster.
bool can_launch(const Arch& arch, const isa::Usage& usage);
// Throws InputError if not.
void require_launchable(const Arch& arch, const Build& build);

// Why such a kernel cannot launch, and what would: "...; 128 registers or 384 threads would fit".
std::string why_no_launch(const Arch& arch, const isa::Usage& usage);

}  // namespace gpusim::sim
