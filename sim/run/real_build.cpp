#include "sim/run/real_build.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/check/requirements.hpp"
#include "isa/front/sass/import.hpp"
#include "isa/ir/async_operands.hpp"
#include "isa/ir/imported.hpp"
#include "isa/ir/values.hpp"
#include "isa/options/budget.hpp"
#include "sim/input/kernel_names.hpp"
#include "sim/run/amd_build.hpp"
#include "sim/run/parallel.hpp"
#include "sim/toolchain/binaries.hpp"
#include "sim/toolchain/cuda_toolkit.hpp"
#include "sim/toolchain/recording.hpp"

namespace gpusim::sim {
namespace {

std::shared_ptr<const std::string> recording_of(const Arch& arch, const Input& input, const Cap& cap) {
  const VendorInput& vendor = input.vendor;
  if (vendor.built && !cap.registers && !cap.directives) return vendor.built;
  if (vendor.units.empty()) {
    throw InputError(
        fmt::format("{} holds only machine code, so it has one budget; give its PTX or its source to try others",
                    vendor.built_file));
  }
  const std::span<const PtxUnit> units =
      vendor.optimised.valid() ? std::span(&vendor.optimised.get(), 1) : std::span(vendor.units);
  return std::make_shared<const std::string>(assemble(units, input.launch.kernel, arch.machine_code, cap));
}

Digest digest_of_code(const isa::ImportedKernel& kernel) {
  std::string code = fmt::format("{} {} {}", kernel.registers, kernel.stack_bytes, kernel.shared_bytes);
  for_each_instruction(kernel.program.functions[0], [&](const isa::Instruction& instruction) {
    if (!instruction.imported) return;
    const isa::ControlFields& control = instruction.imported->control;
    code +=
        fmt::format(";{} {} {} {} {} {}", instruction.imported->text, control.stall, control.yields, control.wait_mask,
                    control.write_counter.value_or(UINT8_MAX), control.read_counter.value_or(UINT8_MAX));
  });
  return digest_of(code);
}

isa::AllocationSummary summary_of(const isa::ImportedKernel& kernel, const Provenance& made) {
  const isa::Resources& used = kernel.program.functions[0].resources;
  return {.vgprs = std::max(kernel.registers, 1U),
          .sgprs = used.count(isa::Bank::Scalar),
          .predicates = used.count(isa::Bank::Predicate),
          .scratch_bytes = kernel.stack_bytes,
          .array_bytes = kernel.array_bytes,
          .spill_store_bytes = made.spill_store_bytes.value_or(kernel.spill_store_bytes),
          .spill_load_bytes = made.spill_load_bytes.value_or(kernel.spill_load_bytes),
          .shared_bytes = kernel.shared_bytes,
          .barriers = kernel.barriers};
}

// A launch lays out its parameters as the PTX declares them. ptxas aligns them within the constant bank instead, which
// differs where one needs more than 16 bytes, as a tensor map does.
void note_launch_offsets(const isa::Function& declared, isa::Program& imported) {
  const std::vector<isa::Parameter>& own = imported.functions[0].parameters;
  const auto offset = &isa::Parameter::offset;
  if (own.size() != declared.parameters.size() || std::ranges::equal(own, declared.parameters, {}, offset, offset))
    return;
  for (const isa::Parameter& parameter : declared.parameters)
    imported.imported.value().launch_offsets.push_back(parameter.offset);
}

// An architecture file may keep the target sm_90 and take a unit away.
void require_hoppers_units(const isa::Program& program, const isa::Target& target) {
  const isa::Function& kernel = program.functions[0];
  bool needs_any = kernel.directives.required_cluster.has_value();
  for_each_instruction(kernel, [&](const isa::Instruction& one) { needs_any |= unit_needed_by(one).has_value(); });
  if (needs_any) require_hardware(program, kernel, target);
}

Build import_build(const Arch& arch, const Input& input, const Cap& cap) {
  const std::shared_ptr<const std::string> recording = recording_of(arch, input, cap);
  const std::string& file = recording == input.vendor.built ? input.vendor.built_file : input.program.files[0];
  const std::shared_ptr<const isa::sass::Disassembly> parsed =
      recording == input.vendor.built && input.vendor.parsed
          ? input.vendor.parsed
          : std::make_shared<const isa::sass::Disassembly>(isa::sass::parse_disassembly(*recording, file));
  const isa::sass::Disassembly& module = *parsed;
  if (!runs_on(module.sm, sm_number(arch.machine_code).value_or(0))) {
    throw InputError(fmt::format("{} is code for sm_{}{}, which does not run on {} ({})", file, module.sm,
                                 module.is_specific ? "a" : "", arch.target.name, arch.machine_code));
  }
  isa::ImportedKernel kernel = isa::sass::import_kernel(module, input.launch.kernel, input.vendor.bases);
  require_hoppers_units(kernel.program, arch.target);
  note_launch_offsets(choose_kernel(input.program, input.launch.kernel), kernel.program);
  const Provenance made = provenance_of(*recording);
  Build build{.compiler = {"ptxas", made.version, made.flags},
              .code_digest = digest_of_code(kernel),
              .recording = recording,
              .peak = {kernel.peak.location, std::move(kernel.peak.values)}};
  isa::Compiled& compiled = build.compiled;
  compiled.summary = summary_of(kernel, made);
  if (kernel.spill_store_bytes > compiled.summary.spill_store_bytes && compiled.summary.spill_store_bytes == 0)
    compiled.notes.push_back(fmt::format(
        "the kernel does not spill, but functions that it calls have {} B of spill stores", kernel.spill_store_bytes));
  for (const std::string& remark : made.remarks) compiled.notes.push_back("ptxas: " + remark);
  compiled.program = std::move(kernel.program);
  compiled.program.allocated = {arch.target.name, isa::kWarpLanes, kernel.registers};
  find_occupancy(arch, input, build);
  return build;
}

Build import_within(const Arch& arch, const Input& input, const isa::CompileOptions& options, int budget) {
  try {
    return import_build(arch, input, {budget});
  } catch (const BudgetTooSmall& refusal) {
    const std::string caveat = caveat_of_roles(choose_kernel(input.program, input.launch.kernel), options);
    throw BudgetTooSmall({refusal.diagnostic().text + caveat, refusal.diagnostic().cause + caveat}, refusal.least);
  }
}

// Launch bounds also tell nvcc the range of threadIdx, so the code from source may differ a little. It must keep the
// same blocks resident, and spill at most a tenth more.
bool source_follows_bounds(const Arch& arch, Input input, const std::string& bounds, const Build& wanted) {
  std::optional<SourceToLink>& source = input.vendor.source;
  if (!source || bounds.empty()) return true;
  source->options.launch_bounds = bounds;
  input.vendor.units.front().text = compile_source(source->file, source->options).ptx;
  const Build pasted = import_build(arch, input, {});
  const auto spill_code = [](const Build& build) {
    return build.compiled.summary.spill_store_bytes + build.compiled.summary.spill_load_bytes;
  };
  return pasted.occupancy.blocks_per_sm == wanted.occupancy.blocks_per_sm &&
         spill_code(pasted) <= spill_code(wanted) + spill_code(wanted) / 10;
}

std::string obstacle_to_ptxas(const Arch& arch, const Input& input) {
  const int sm = sm_number(arch.machine_code).value_or(0);
  if (sm < isa::sass::kOldestTarget || sm > isa::sass::kNewestTarget || arch.target.wave_size != isa::kWarpLanes)
    return fmt::format("gpusim does not run the machine code of {}", arch.target.name);
  if (!arch.target.traits.threads_apart || arch.target.traits.dependencies != isa::Dependencies::Scoreboard)
    return "NVIDIA's machine code needs isa.threads_apart and a scoreboard";
  return input.vendor.units.empty() && !input.vendor.built ? "the input is not PTX or CUDA" : "";
}

int vectors_of(const Arch& arch, const Build& build) {
  const isa::AllocationSummary& summary = build.compiled.summary;
  return vectors_used(arch.target.vector,
                      {.vgprs = static_cast<int>(summary.vgprs), .agprs = static_cast<int>(summary.agprs)});
}

// The top of the occupancy step that a build is on.
std::uint32_t top_of_own_step(const Arch& arch, const Build& build) {
  const int blocks = build.occupancy.blocks_per_sm;
  const std::optional<int> top =
      blocks == 0 ? std::nullopt : isa::most_vector_registers(arch.target, build.usage, {.blocks_per_sm = blocks});
  return std::max(top.value_or(0), vectors_of(arch, build));
}

}  // namespace

std::string obstacle_to_real_build(const Arch& arch, const Input& input, const BuildOptions& options) {
  if (!input.vendor.obstacle.empty()) return input.vendor.obstacle;
  const bool is_amd = input.vendor.is_for_amd() || arch.machine_code.starts_with("gfx");
  if (std::string why = is_amd ? obstacle_to_amd_build(arch, input) : obstacle_to_ptxas(arch, input); !why.empty())
    return why;
  if (!arch.built_in_override.empty())
    return fmt::format("{} does not bear on {}'s code", arch.built_in_override, is_amd ? "clang" : "ptxas");
  if (options.real_registers) return "a count of registers is given, which is for the built-in allocator";
  return options.obstacle;
}

Build build_real(const Arch& arch, const Input& input, const isa::CompileOptions& options) {
  const bool is_amd = input.vendor.is_for_amd();
  if (!gives_budget(options)) {
    Build build = is_amd ? build_for_amd(arch, input, std::nullopt, 0) : import_build(arch, input, {});
    build.compiled.program.allocated.value().max_regs = top_of_own_step(arch, build);
    build.compiled.budget_origin = kUncappedOrigin;
    return build;
  }
  isa::CompileOptions goal = options;
  goal.block = input.launch.block;
  goal.dynamic_shared_bytes = input.launch.shared_bytes;
  // ptxas takes any cap, but clang's is tied to the size of the block.
  const bool is_plain = !options.min_blocks && !options.min_waves && !is_amd;
  isa::Function kernel{.directives = choose_kernel(input.program, input.launch.kernel).directives};
  if (is_amd && std::cmp_equal(kernel.directives.max_threads.value_or(0), arch.target.slots.threads_per_block))
    kernel.directives.max_threads.reset();
  const isa::Budget budget =
      is_plain ? isa::Budget{.vectors = std::min<int>(options.max_regs.value_or(0), arch.target.vector.max_per_wave),
                             .origin = "--max-regs"}
               : choose_budget(kernel, arch.target, goal, std::nullopt);
  Build build = is_amd ? build_for_amd(arch, input, budget.vectors, budget.launch.block_threads)
                       : import_within(arch, input, options, budget.vectors);
  std::vector<std::string>& notes = build.compiled.notes;
  notes.insert(notes.end(), budget.notes.begin(), budget.notes.end());
  const int taken = vectors_of(arch, build);
  if (taken > budget.vectors)
    notes.push_back(
        fmt::format("{} takes {} registers, more than the budget of {}", build.compiler.name, taken, budget.vectors));
  build.compiled.program.allocated.value().max_regs = std::max(budget.vectors, taken);
  build.compiled.budget_origin = budget.origin;
  return build;
}

std::vector<Spelling> spellings_of_cap(const Arch& arch, const Input& input, const Build& build, std::uint32_t cap,
                                       unsigned jobs) {
  struct Trial {
    Spelling spelling;
    Cap cap;
    std::string launch_bounds;
    bool gives_it = false;
  };
  const isa::Directives& own = choose_kernel(input.program, input.launch.kernel).directives;
  const Cap as_directive{.directives = fmt::format(".maxnreg {}", cap)};
  const Cap as_flag{cap, false};
  isa::Usage at_cap = build.usage;
  at_cap.vgprs = static_cast<int>(cap);
  const int threads = at_cap.block_threads, blocks = std::max(isa::occupancy(arch.target, at_cap).blocks_per_sm, 1);
  std::vector<Trial> trials;
  // Triton fixes the size of the block; nvcc refuses __maxnreg__ beside launch bounds.
  if (own.required_block) {
    trials.push_back({{"Triton", fmt::format("maxnreg={}", cap)}, as_directive});
  } else {
    const std::string bounds = fmt::format("{}, {}", threads, blocks);
    const Cap bounded{.directives = fmt::format(".maxntid {}, 1, 1 .minnctapersm {}", threads, blocks)};
    trials.push_back({{"CUDA", "__launch_bounds__(" + bounds + ")"}, bounded, bounds});
    if (!own.max_threads) trials.push_back({{"CUDA", fmt::format("__maxnreg__({})", cap)}, as_directive});
    trials.push_back({{"nvcc", fmt::format("-maxrregcount={}", cap)}, as_flag});
  }
  for_each_index(trials.size(), jobs, [&](std::size_t index) {
    Trial& trial = trials[index];
    try {
      trial.gives_it = import_build(arch, input, trial.cap).code_digest == build.code_digest &&
                       source_follows_bounds(arch, input, trial.launch_bounds, build);
    } catch (const InputError&) {
      trial.gives_it = false;
    }
  });
  std::vector<Spelling> spellings;
  for (const Trial& trial : trials) {
    if (trial.gives_it) spellings.push_back(trial.spelling);
  }
  // This is how the build itself was made.
  if (spellings.empty())
    spellings.push_back({"nvcc", fmt::format("-Xptxas --maxrregcount={},--override-directive-values", cap)});
  return spellings;
}

}  // namespace gpusim::sim
