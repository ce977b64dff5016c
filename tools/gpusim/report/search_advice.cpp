#include "tools/gpusim/report/search_advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/gpusim/report/kernel_text.hpp"
#include "tools/gpusim/report/search_rows.hpp"
#include "tools/gpusim/report/text.hpp"

namespace gpusim::report {
namespace {

std::string as_dim3(isa::Dim3 size) {
  return size.z > 1   ? fmt::format("dim3({}, {}, {})", size.x, size.y, size.z)
         : size.y > 1 ? fmt::format("dim3({}, {})", size.x, size.y)
                      : fmt::format("dim3({})", size.x);
}

std::vector<PasteLine> lines_for(const sim::Arch& arch, const sim::Variant& variant) {
  std::vector<PasteLine> lines;
  for (const auto& [tool, text] : variant.paste) lines.push_back({tool, text});
  if (!lines.empty()) return lines;
  const sim::SweepPoint& point = variant.point;
  const sim::LaunchPlan& launch = point.request.workload->launch;
  lines = {{"block", as_dim3(launch.block)}, {"grid", as_dim3(launch.grid)}};
  if (launch.shared_bytes > 0) lines.push_back({"shared bytes", std::to_string(launch.shared_bytes)});
  const std::uint32_t cap = point.result.value().build.max_regs();
  std::ranges::move(paste_lines(arch, point, point.options().max_regs ? std::optional(cap) : std::nullopt),
                    std::back_inserter(lines));
  return lines;
}

// In the order of the ranking, without the merged ones.
std::vector<std::size_t> with_verdict(const sim::Search& search, std::string_view verdict) {
  std::vector<std::size_t> found;
  std::ranges::copy_if(search.ranking, std::back_inserter(found), [&](std::size_t index) {
    return !search.variants[index].same_as && verdict_of(search, index) == verdict;
  });
  return found;
}

std::string search_warning(const sim::Search& search) {
  std::string text;
  if (const std::size_t wrong = with_verdict(search, "wrong").size(); wrong > 0)
    text = fmt::format("{} compute{} a wrong output. ", counted(wrong, "variant"), wrong == 1 ? "s" : "");
  for (const std::string& note : search.notes) text += note + " ";
  if (search.result(search.best()).timing.stores_nothing) text += std::string(kStoresNothing) + " ";
  return text.substr(0, text.size() - std::min<std::size_t>(text.size(), 1));
}

}  // namespace

Advice advise(const sim::Arch& arch, const sim::Search& search) {
  constexpr std::size_t kMostNamedTies = 2;
  const sim::Variant& best = search.variants[search.best()];
  Advice advice{.verdict = fmt::format("Use {}: {}", variant_name(search, search.best()), duration(best.time())),
                .paste = lines_for(arch, best),
                .warning = search_warning(search),
                .point = search.best()};
  std::vector<std::string> ties;
  for (const std::size_t tie : with_verdict(search, "tie")) ties.push_back("(" + variant_name(search, tie) + ")");
  if (!ties.empty()) {
    advice.reasons.push_back(fmt::format("It ties, within {}, with {}.", percent(sim::kTie),
                                         ties.size() > kMostNamedTies ? counted(ties.size(), "other") : listed(ties)));
  }
  std::vector<std::size_t> losers = with_verdict(search, "");
  if (losers.empty()) losers = with_verdict(search, "dropped");
  if (!losers.empty()) {
    advice.reasons.push_back(fmt::format("It is {:.2f}x as fast as the next, ({}), which {}.",
                                         search.slowdown(losers[0]), variant_name(search, losers[0]),
                                         why_not_best(arch, search, losers[0])));
  }
  return advice;
}

}  // namespace gpusim::report
