#include "tools/gpusim/report/least_budget_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "isa/options/budget.hpp"
#include "sim/config/vocabulary.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {

std::vector<std::string> least_budget_phrases(const sim::Arch& arch, const sim::Build& build,
                                              const std::vector<isa::LeastBudget>& budgets) {
  const std::string asked = fmt::format("{}", fmt::join(isa::role_budgets_of(build.kernel()), ", "));
  std::vector<std::string> phrases;
  for (const isa::LeastBudget& least : budgets) {
    std::string text = least.role
                           ? fmt::format("{} in the role '{}'", least.registers, build.kernel().roles[*least.role])
                           : fmt::format("{} {}", least.registers, sim::words_of(arch).vgprs);
    if (!least.role && !asked.empty())
      text = fmt::format("the roles' average at launch (they ask for {}), and never under {}", asked, text);
    if (!least.instruction.empty()) text += fmt::format(", for {} at {}", least.instruction, least.place);
    phrases.push_back(printable(text));
  }
  return phrases;
}

sim::Record least_budget_record(const sim::Build& build, const std::vector<isa::LeastBudget>& budgets) {
  sim::Record record;
  std::vector<sim::Record> roles;
  for (const isa::LeastBudget& least : budgets) {
    if (least.role) {
      roles.emplace_back().add("role", build.kernel().roles[*least.role]).add("registers", least.registers);
    } else {
      record.add("least_budget", least.registers);
    }
  }
  if (!roles.empty()) record.add("least_role_budgets", roles);
  return record;
}

}  // namespace gpusim::report
