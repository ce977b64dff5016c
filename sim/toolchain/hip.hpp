// HIP for the built-in allocator: clang compiles it as CUDA, after a prelude that gives it HIP's meaning.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "isa/ir/program.hpp"
#include "sim/toolchain/gpu_for_code.hpp"

namespace gpusim::sim {

bool is_hip(const std::filesystem::path& file, const std::string& text);
bool includes_hip_runtime(const std::string& text);

// Such as __gfx90a__.
std::string target_macros(const std::string& processor);

// What __launch_bounds__ and the amdgpu_ attributes say, by the kernel's symbol.
using HipBounds = std::map<std::string, isa::Directives>;

// From the annotations that the prelude makes of them, in LLVM's assembly.
HipBounds read_hip_bounds(const std::string& llvm_ir);

// A kernel without a bound is compiled for the largest block.
void apply_hip_bounds(const HipBounds& bounds, const GpuForCode& gpu, isa::Program& program);

}  // namespace gpusim::sim
