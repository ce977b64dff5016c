// One argument or variable of a launch, checked and ready to become bytes.
#pragma once

#include "isa/front/launch_spec.hpp"
#include "sim/device/buffer.hpp"
#include "sim/device/texture.hpp"
#include "sim/input/contents.hpp"

namespace gpusim::sim {

struct BufferPlan : BufferInfo {
  Contents contents;
  std::optional<std::uint64_t> address;  // where it must lie
};

// What is not a buffer comes back as FileBytes that hold its values. `assumed` serves where no type is given, unless it
// is None. Throws InputError.
BufferPlan plan_buffer(const isa::DataSpec& spec, isa::Type assumed = isa::Type::None);

// The entry's `address`, if it has one. Throws InputError.
std::optional<std::uint64_t> plan_address(const isa::DataSpec& spec);

// An entry with a `handle`: a texture whose texels lie in other memory.
struct TexturePlan {
  std::uint64_t handle = 0;
  Texture texture;
};
// Throws InputError.
TexturePlan plan_texture_object(const isa::DataSpec& spec);

}  // namespace gpusim::sim
