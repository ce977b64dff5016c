// A program's lines, each with its live registers, spill code and share of the time.
#pragma once

#include "sim/analyse/profile.hpp"
#include "tools/gpusim/report/data_formats.hpp"

namespace gpusim::isa {
struct Program;
}

namespace gpusim::report {

// `listing`, `source` and `missing_sources` of `Point` in page/types.d.ts. Neighbours share a row where there would be
// more than `most_rows`.
Record code_profile(const isa::Program& program, const sim::Profile& profile, std::size_t most_rows);

}  // namespace gpusim::report
