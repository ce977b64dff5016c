// Why the allocation is as it is.
#pragma once

#include <span>

#include "isa/alloc/explain.hpp"
#include "sim/analyse/spill_costs.hpp"
#include "tools/gpusim/report/data_formats.hpp"

namespace gpusim::report {

// Each instruction with the registers live after it, under its source line.
std::string listing_text(const isa::Program& program);
// Each instruction, and how often waves executed it if there was a run.
std::vector<Record> instruction_records(const isa::Program& program, const sim::Timing* timing);

std::string peak_text(const isa::Program& program, const isa::Peak& peak);
Record peak_record(const isa::Program& program, const isa::Peak& peak);

// `timing` is null before a run.
std::string spills_text(const isa::Program& program, std::span<const sim::SpillCost> costs, const sim::Timing* timing);
std::vector<Record> spill_records(const isa::Program& program, std::span<const sim::SpillCost> costs,
                                  const sim::Timing* timing);

std::string mechanisms_text(const isa::Mechanisms& mechanisms);

}  // namespace gpusim::report
