// The smallest budgets that a kernel can have, as text and as fields.
#pragma once

#include <string>
#include <vector>

#include "sim/analyse/record.hpp"
#include "sim/run/build.hpp"

namespace gpusim::report {

// A phrase for the launch and one for each role, such as "72 registers, for wgmma.f32.f16 at gemm.cu:18".
std::vector<std::string> least_budget_phrases(const sim::Arch& arch, const sim::Build& build,
                                              const std::vector<isa::LeastBudget>& budgets);

// `least_budget`, and `least_role_budgets` if there are roles; no field if nothing is known.
sim::Record least_budget_record(const sim::Build& build, const std::vector<isa::LeastBudget>& budgets);

}  // namespace gpusim::report
