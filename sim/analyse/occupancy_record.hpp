// Occupancy as a record: each resource's limit, and how far its use could move.
#pragma once

#include <optional>

#include "isa/target/occupancy.hpp"
#include "sim/analyse/record.hpp"
#include "sim/config/arch.hpp"

namespace gpusim::sim {

// A resource of which a kernel can use more or less.
struct Adjustable {
  int isa::Usage::*used;
  int isa::Occupancy::*charged;
};

// None for wave slots, block slots and the like.
std::optional<Adjustable> adjustable(isa::Resource resource, const isa::Usage& usage);

// `reported_waves` is the compiler's own figure, which comes before our copy of its formula.
Record occupancy_record(const Arch& arch, const isa::Usage& usage, std::optional<int> reported_waves = std::nullopt);

}  // namespace gpusim::sim
