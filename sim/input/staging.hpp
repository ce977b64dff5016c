// A launch plan carried out on a Context, and its buffers read back by name.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "isa/ir/program.hpp"
#include "sim/device/context.hpp"
#include "sim/input/launch_plan.hpp"

namespace gpusim::sim {

// Everything here throws InputError.

// A plan's buffers, and the launch that passes them. Every build of the kernel can run on a snapshot of the context.
struct StagedBuffers {
  Context context;
  Launch launch;
  std::vector<std::uint64_t> addresses;  // of the plan's buffers
};
StagedBuffers stage_buffers(const LaunchPlan& plan);
// Loads one build, and gives its variables the plan's contents.
ModuleId stage_module(const LaunchPlan& plan, const isa::Program& allocated, Context& context);

// The name of the buffer that an argument with `buffer` points into; any other name as it is.
std::string owner_of(const LaunchPlan& plan, const std::string& name);

// An allocation or a global variable.
const Buffer& buffer_named(const Context& context, std::string_view name);
// Writes it as a .npy file.
void dump_buffer(const Context& context, std::string_view name, const std::filesystem::path& file);

}  // namespace gpusim::sim
