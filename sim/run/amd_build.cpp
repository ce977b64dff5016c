#include "sim/run/amd_build.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/front/data_fields.hpp"
#include "isa/ir/imported.hpp"
#include "isa/ir/values.hpp"
#include "isa/support/symbol_names.hpp"
#include "sim/input/kernel_names.hpp"

namespace gpusim::sim {
namespace {

using isa::amdgcn::KernelMetadata;

AmdgcnBuild assembly_of(const Arch& arch, const VendorInput& vendor, const std::optional<AmdCap>& cap) {
  if (vendor.built && !cap) return {*vendor.built};
  if (vendor.source) return compile_hip(*vendor.source, cap);
  if (vendor.llvm_ir.empty()) {
    throw InputError(
        fmt::format("{} holds only machine code, so it has one budget; give its source or its LLVM IR to try others",
                    vendor.built_file));
  }
  return compile_llvm_ir(vendor.llvm_ir, vendor.llvm_ir_file, arch.machine_code, cap);
}

// The launch was checked against the kernel as the prelude compiles it, whose types may have other names.
const KernelMetadata& find_kernel(const AmdgcnModule& module, const Input& input) {
  const isa::Function& declared = choose_kernel(input.program, input.launch.kernel);
  const auto is_namesake = [&](const KernelMetadata& kernel) {
    return plain_name(kernel.name) == plain_name(declared.name);
  };
  auto found = std::ranges::find(module.kernels, declared.name, &KernelMetadata::name);
  if (found == module.kernels.end() && std::ranges::count_if(module.kernels, is_namesake) == 1)
    found = std::ranges::find_if(module.kernels, is_namesake);
  if (found == module.kernels.end())
    throw InputError(fmt::format("AMD's compiler made no kernel {}", demangled(declared.name)));
  const auto place = [](const auto& parameter) { return std::pair(parameter.offset, parameter.bytes); };
  if (found->arguments.size() < declared.parameters.size() ||
      !std::ranges::equal(declared.parameters, std::span(found->arguments).first(declared.parameters.size()), {}, place,
                          place))
    throw InputError(
        fmt::format("AMD's compiler lays the parameters of {} out otherwise than gpusim; give its assembly",
                    plain_name(declared.name)));
  return *found;
}

// A launch file's texture is its texels alone, and AMD's code would read them as descriptors.
void check_textures(const isa::Function& kernel, const isa::Target& target, const Input& input) {
  bool fetches = false;
  for_each_instruction(kernel, [&](const isa::Instruction& one) { fetches |= one.opcode == isa::Opcode::Texture; });
  if (!fetches) return;
  if (!target.traits.samplers) {
    throw InputError(fmt::format("{} needs texture samplers (isa.samplers), which {} does not have",
                                 plain_name(kernel.name), target.name));
  }
  const auto is_texture = [](const isa::WrittenField& field) { return field.key.starts_with("texture."); };
  for (const isa::DataSpec& argument : input.launch.arguments) {
    if (std::ranges::any_of(written_fields(argument), is_texture))
      throw InputError("AMD's code takes only the texture objects that a program makes; use `gpusim capture`");
  }
}

Digest digest_of_amd_code(const Build& build) {
  const isa::Usage& usage = build.usage;
  std::string code =
      fmt::format("{} {} {} {}", usage.vgprs, usage.agprs, usage.shared_bytes, build.occupancy.blocks_per_sm);
  for_each_instruction(build.kernel(), [&](const isa::Instruction& instruction) {
    if (instruction.imported) code += ";" + instruction.imported->text;
  });
  return digest_of(code);
}

}  // namespace

std::string obstacle_to_amd_build(const Arch& arch, const Input& input) {
  if (!input.vendor.is_for_amd()) return "AMD's compiler takes HIP, not PTX or CUDA";
  if (std::ranges::count(isa::amdgcn::kProcessors, arch.machine_code) == 0) {
    return arch.machine_code.starts_with("sm_")
               ? fmt::format("AMD's code does not run on {}", arch.target.name)
               : fmt::format("gpusim does not run the machine code of {}", arch.target.name);
  }
  return arch.target.traits.dependencies == isa::Dependencies::WaitCounters
             ? ""
             : "AMD's machine code needs wait counters (isa.dependencies)";
}

Build build_for_amd(const Arch& arch, const Input& input, std::optional<int> budget, int threads) {
  const VendorInput& vendor = input.vendor;
  AmdgcnBuild made =
      assembly_of(arch, vendor, budget ? std::optional(amd_cap_for(arch.target, threads, *budget)) : std::nullopt);
  const std::string file =
      vendor.built && !budget ? vendor.built_file
                              : (vendor.source ? vendor.source->file.string() : vendor.llvm_ir_file) + " (as assembly)";
  const AmdgcnModule module(made.assembly, file, vendor.bases);
  const KernelMetadata& kernel = find_kernel(module, input);
  if (module.assembly.processor != arch.machine_code || std::cmp_not_equal(kernel.lanes, arch.target.wave_size)) {
    throw InputError(fmt::format("{} is code for {} with {} lanes, which does not run on {} ({}, {} lanes)", file,
                                 module.assembly.processor, kernel.lanes, arch.target.name, arch.machine_code,
                                 arch.target.wave_size));
  }
  isa::ImportedKernel imported = isa::amdgcn::import_kernel(module.assembly, kernel);
  check_textures(imported.program.functions[0], arch.target, input);
  const ReportedKernel reported = reported_usage(module, kernel, made.assembly, arch.target);
  Build build{.compiler = {"clang", module.compiler_version(), std::move(made.flags)},
              .recording = std::make_shared<const std::string>(std::move(made.assembly)),
              .peak = {imported.peak.location, std::move(imported.peak.values)}};
  build.compiled.summary = {.vgprs = static_cast<std::uint32_t>(reported.vgprs),
                            .agprs = static_cast<std::uint32_t>(reported.agprs),
                            .sgprs = static_cast<std::uint32_t>(reported.sgprs.value_or(0)),
                            .scratch_bytes = imported.stack_bytes,
                            .array_bytes = imported.array_bytes,
                            .spill_store_bytes = imported.spill_store_bytes,
                            .spill_load_bytes = imported.spill_load_bytes,
                            .shared_bytes = imported.shared_bytes,
                            .barriers = imported.barriers};
  build.compiled.program = std::move(imported.program);
  build.compiled.program.allocated = {arch.target.name, kernel.lanes, imported.registers};
  find_occupancy(arch, input, build);
  pad_registers(arch, reported.padding, build);
  build.reported_waves = module.assembly.kernels.at(kernel.name).occupancy;
  if (build.reported_waves && build.occupancy.blocks_per_sm > 0)
    build.occupancy.compiler_waves_per_simd = build.reported_waves;
  build.code_digest = digest_of_amd_code(build);
  return build;
}

AmdCap amd_cap_for(const isa::Target& target, int threads, int budget) {
  const isa::Usage usage{.block_threads = target.wave_size * target.simds};
  if (const auto waves = isa::least_goal_for(target, usage.block_threads, &isa::OccupancyGoal::waves_per_simd, budget))
    return {threads, *waves};
  // The waves are needed too, since they decide which arrays LLVM keeps in registers. It doubles amdgpu_num_vgpr where
  // AGPRs share the file.
  const isa::Occupancy reached = isa::occupancy(target, with_vector_budget(target, usage, budget));
  return {threads, std::max(reached.waves_per_simd, 1),
          target.vector.agpr_file == isa::AgprFile::Unified ? budget / 2 : budget};
}

}  // namespace gpusim::sim
