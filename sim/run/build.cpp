#include "sim/run/build.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "isa/options/budget.hpp"
#include "isa/support/symbol_names.hpp"
#include "isa/support/words.hpp"
#include "sim/config/cluster_occupancy.hpp"
#include "sim/config/vocabulary.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/input/launch_plan.hpp"
#include "sim/run/launch_limits.hpp"
#include "sim/run/real_build.hpp"
#include "sim/run/role_budgets.hpp"
#include "sim/toolchain/compiler_report.hpp"
#include "sim/toolchain/source_flags.hpp"

namespace gpusim::sim {
namespace {

constexpr std::uint64_t kUsualBlockThreads = 256;

int to_int(std::uint64_t count) { return static_cast<int>(std::min<std::uint64_t>(count, 1 << 30)); }

// HIP's default bound says nothing of the launch.
std::uint64_t assumed_threads(const Arch& arch, const Input& input, const isa::Directives& directives) {
  const bool is_default = input.vendor.is_for_amd() && directives.max_threads == arch.target.slots.threads_per_block;
  return is_default ? kUsualBlockThreads : directives.max_threads.value_or(kUsualBlockThreads);
}

std::string shortage(const Arch& arch, const isa::Usage& usage, const isa::Occupancy& found, isa::Resource resource) {
  const isa::Target& target = arch.target;
  const Words& words = words_of(arch);
  switch (resource) {
    case isa::Resource::Vgprs:
      if (usage.vgprs > target.vector.max_per_wave) {
        return fmt::format("a thread can name at most {} {}, not {}", target.vector.max_per_wave, words.vgprs,
                           usage.vgprs);
      }
      if (usage.agprs > target.vector.max_agprs) {
        return fmt::format("a thread can name at most {} AGPRs, not {}", target.vector.max_agprs, usage.agprs);
      }
      return fmt::format("a {} has {} {}s, and at {} registers a thread one {} holds {}", words.block,
                         found.waves_per_block, words.wave, found.charged_vgprs, words.sm,
                         target.simds * (target.vector.registers / found.charged_vgprs));
    case isa::Resource::Sgprs: return fmt::format("there is no room for {} {}", usage.sgprs, words.sgprs);
    case isa::Resource::Shared:
      return fmt::format("a {} may have {} bytes of {}, not {}", words.block, target.shared.max_per_block, words.shared,
                         usage.shared_bytes);
    case isa::Resource::BlockSize:
      return fmt::format("a {} may have {} threads, not {}", words.block, target.slots.threads_per_block,
                         usage.block_threads);
    default:
      return fmt::format("a {} has {} {}s, and one {} has slots for {}", words.block, found.waves_per_block, words.wave,
                         words.sm, target.simds * target.slots.waves_per_simd);
  }
}

// The code is allocated within the registers that decide its residency, so that its spills go with them.
void keep_to_real_registers(const Arch& arch, const RealRegisters& real, isa::CompileOptions& compile) {
  const auto count =
      static_cast<std::uint32_t>(vectors_used(arch.target.vector, {.vgprs = real.vgprs, .agprs = real.agprs}));
  compile.max_regs = std::min(compile.max_regs.value_or(count), count);
}

Build build_with_own_allocator(const Arch& arch, const Input& input, const BuildOptions& options) {
  if (input.vendor.lacks_virtual_code) throw InputError(*input.vendor.lacks_virtual_code);
  isa::CompileOptions compile = options.compile;
  compile.kernel = input.launch.kernel;
  if (!options.ignores_block) compile.block = input.launch.block;
  compile.dynamic_shared_bytes = input.launch.shared_bytes;
  const isa::Directives& own = choose_kernel(input.program, input.launch.kernel).directives;
  // As with nvcc, a kernel's own bounds come before the flag.
  const bool takes_flag =
      !gives_budget(compile) && !own.max_threads && !own.max_regs && !own.required_block && !input.vendor.units.empty();
  if (takes_flag) compile.max_regs = cap_in(input.vendor.units.front().flags);
  const std::optional<RealRegisters>& real = options.real_registers;
  if (real) keep_to_real_registers(arch, *real, compile);
  Build build{
      .compiled = isa::compile(input.program, arch.target, compile),
      .compiler = {"built-in",
                   GPUSIM_VERSION,
                   {fmt::format("--strategy={}", isa::kStrategyNames[static_cast<std::size_t>(compile.strategy)])}}};
  find_occupancy(arch, input, build);
  if (own.max_waves && !gives_budget(compile)) pad_registers(arch, {.most_waves = to_int(*own.max_waves)}, build);
  build.is_what_if = arch.vocabulary == Vocabulary::Amd && !input.vendor.units.empty() && !input.vendor.is_hip_for_amd;
  if (takes_flag && compile.max_regs) build.compiled.budget_origin = "-maxrregcount";
  if (!real) return build;
  if (compile.max_regs != options.compile.max_regs) build.compiled.budget_origin = "the real compiler's count";
  build.has_real_registers = true;
  // The built-in allocator lowers a budget that cannot launch, which the real compiler did not.
  const std::uint32_t budget = std::max(build.max_regs(), compile.max_regs.value());
  build.usage.vgprs = std::min(real->vgprs, to_int(budget));
  build.usage.agprs = real->agprs;
  build.usage.sgprs = real->sgprs.value_or(build.usage.sgprs);
  build.usage = with_padding(arch.target, build.usage, real->padding);
  build.occupancy = isa::occupancy(arch.target, build.usage);
  build.code_digest =
      digest_of(fmt::format("{} {} {}", budget, compile.max_sgprs.value_or(0), fmt::join(compile.role_regs, " ")));
  return build;
}

Build build_by_choice(const Arch& arch, const Input& input, const BuildOptions& options) {
  const Compiler wanted =
      options.compiler.value_or(input.vendor.lacks_virtual_code ? Compiler::Real : default_compiler());
  std::string why = options.compiler == Compiler::BuiltIn ? "" : obstacle_to_real_build(arch, input, options);
  const bool must_be_real = wanted == Compiler::Real || (wanted == Compiler::Auto && input.vendor.lacks_virtual_code);
  if (must_be_real && !why.empty()) throw InputError("the vendor's compiler cannot be used: " + why);
  std::optional<std::string> failure;
  try {
    if (wanted != Compiler::BuiltIn && why.empty())
      return (options.compile.role_regs.empty() ? build_real : build_real_with_roles)(arch, input, options.compile);
  } catch (const InputError& error) {
    if (must_be_real || (options.keeps_compiler && dynamic_cast<const BudgetTooSmall*>(&error) != nullptr)) throw;
    why = error.diagnostic().summary();
    failure = "using the built-in allocator, whose times are less certain: " + why;
  }
  Build build = build_with_own_allocator(arch, input, options);
  build.compiler.why = why.empty() && !options.compiler ? fmt::format("{} says so", kCompilerVariable) : why;
  if (failure) build.compiled.notes.insert(build.compiled.notes.begin(), *failure);
  return build;
}

}  // namespace

Compiler default_compiler() {
  const char* name = std::getenv(kCompilerVariable);
  if (name == nullptr || *name == '\0') return Compiler::Auto;
  if (const auto compiler = isa::find_name<Compiler>(kCompilerNames, lower_case(name))) return *compiler;
  throw InputError(fmt::format("{} is '{}'; {}", kCompilerVariable, name, suggest(name, kCompilerNames)));
}

Build build_kernel(const Arch& arch, const Input& input, const BuildOptions& options) {
  require_allowed_shape(arch, input.launch);
  require_counts_for_ptx(input, options.compile.role_regs);
  Build build = build_by_choice(arch, input, options);
  check_cluster(arch, build);
  check_shared_memory(arch, input, build);
  build.compiled.notes.insert(build.compiled.notes.begin(), input.notes.begin(), input.notes.end());
  return build;
}

void find_occupancy(const Arch& arch, const Input& input, Build& build) {
  const isa::Directives& directives = build.kernel().directives;
  const std::optional<isa::Dim3> block = input.launch.block ? input.launch.block : directives.required_block;
  const isa::AllocationSummary& summary = build.compiled.summary;
  build.block_is_assumed = !block;
  build.usage = {to_int(block ? block->count() : assumed_threads(arch, input, directives)),
                 to_int(summary.vgprs),
                 to_int(summary.agprs),
                 to_int(summary.sgprs),
                 to_int(std::uint64_t{summary.shared_bytes} + input.launch.shared_bytes),
                 to_int(summary.barriers)};
  if (const std::optional<isa::Dim3> cluster = cluster_of(build.kernel(), input.launch))
    build.usage = in_clusters(arch, build.usage, to_int(cluster->count()));
  build.occupancy = isa::occupancy(arch.target, build.usage);
}

void pad_registers(const Arch& arch, const RegisterPadding& padding, Build& build) {
  isa::Usage padded = build.usage;
  padded.shared_bytes = 0;
  padded = with_padding(arch.target, padded, padding);
  padded.shared_bytes = build.usage.shared_bytes;
  const isa::Occupancy lowered = isa::occupancy(arch.target, padded);
  if (lowered.blocks_per_sm == build.occupancy.blocks_per_sm) return;
  std::tie(build.usage, build.occupancy) = std::pair(padded, lowered);
  build.is_padded = true;
}

std::uint32_t spilled_bytes(const Build& build) {
  const isa::AllocationSummary& summary = build.compiled.summary;
  const std::uint32_t in_shared = summary.shared_spill_bytes / build.usage.block_threads;
  return in_shared + (summary.spill_store_bytes == 0 && (!build.is_real() || build.kernel().spills.empty())
                          ? 0
                          : summary.scratch_bytes - summary.array_bytes);
}

bool can_launch(const Arch& arch, const isa::Usage& usage) {
  const int blocks = isa::occupancy(arch.target, usage).blocks_per_sm;
  return usage.cluster_blocks == 0 ? blocks > 0
                                   : cluster_occupancy(arch, usage.cluster_blocks, blocks).resident_clusters > 0;
}

void require_launchable(const Arch& arch, const Build& build) {
  if (can_launch(arch, build.usage)) return;
  throw error_at(build.compiled.program, build.kernel().location,
                 fmt::format("{} cannot launch on {}: {}", plain_name(build.kernel().name), arch.target.name,
                             why_no_launch(arch, build.usage)));
}

std::string why_no_launch(const Arch& arch, const isa::Usage& usage) {
  const Words& words = words_of(arch);
  const isa::Occupancy found = isa::occupancy(arch.target, usage);
  if (found.blocks_per_sm > 0) {
    return fmt::format("each of a cluster's {} {}s needs its own {}, and no GPC has that many", usage.cluster_blocks,
                       words.block, words.sm);
  }
  std::vector<std::string> causes;
  for (const isa::Resource resource : found.limiters) causes.push_back(shortage(arch, usage, found, resource));

  std::vector<std::string> cures;
  const auto offer = [&](int isa::Usage::*field, const std::string& unit) {
    const std::optional<int> most = isa::most_allowed(arch.target, usage, field);
    if (most && *most > 0) cures.push_back(fmt::format("{} {}", *most, unit));
  };
  offer(&isa::Usage::vgprs, std::string(words.vgprs));
  offer(&isa::Usage::agprs, "AGPRs");
  offer(&isa::Usage::sgprs, std::string(words.sgprs));
  offer(&isa::Usage::shared_bytes, fmt::format("bytes of {}", words.shared));
  offer(&isa::Usage::block_threads, "threads");
  const std::string cure = cures.empty() ? "" : fmt::format("; {} would fit", fmt::join(cures, " or "));
  return fmt::format("{}{}", fmt::join(causes, "; "), cure);
}

}  // namespace gpusim::sim
