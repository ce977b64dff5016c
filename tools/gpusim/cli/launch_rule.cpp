#include "tools/gpusim/cli/launch_rule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/numbers.hpp"
#include "isa/support/rounding.hpp"
#include "isa/support/words.hpp"

namespace gpusim::cli {
namespace {

constexpr std::int64_t kLargestProblem = std::int64_t{1} << 48;

std::vector<sim::Formula> formulas_in(const std::string& list, const std::string& option,
                                      const std::set<std::string>& names) {
  std::vector<sim::Formula> formulas;
  for (const std::string& item : listed_values(list, option)) formulas.emplace_back(item, option).require_names(names);
  return formulas;
}

// 4096x4096, as for a grid.
std::string with_commas(std::string sizes) {
  if (sizes.find_first_not_of("0123456789x") == std::string::npos && !sizes.starts_with("0x"))
    std::ranges::replace(sizes, 'x', ',');
  return sizes;
}

}  // namespace

void bind_block(isa::Dim3 block, sim::Bindings& bindings) {
  const std::array sizes{block.x, block.y, block.z};
  for (std::size_t axis = 0; axis < sizes.size(); ++axis)
    bindings.emplace(kBlockSizeNames[axis], std::to_string(sizes[axis]));
}

bool has_shared_formula(const Arguments& arguments) {
  const std::string text = arguments.text("shared-bytes").value_or("0");
  // 64 KB is a mistyped number, and gets the message for that.
  return !text.empty() && !parse_real(text) &&
         (!is_digit(text[0]) || text.find_first_of("*+-/%<") != std::string::npos);
}

LaunchRule::LaunchRule(const Arguments& arguments, const std::set<std::string>& names) {
  if (const std::optional<std::string> sizes = arguments.text("problem-size")) {
    if (arguments.has("grid")) throw InputError("give --grid or --problem-size, not both");
    problem_size_ = formulas_in(with_commas(*sizes), "--problem-size", names);
    if (problem_size_.size() > divisors_.size())
      throw InputError(fmt::format("--problem-size takes one to three sizes, not '{}'", *sizes));
  }
  for (std::size_t axis = 0; axis < divisors_.size(); ++axis) {
    const std::string option = fmt::format("grid-div-{}", "xyz"[axis]);
    has_own_divisors_ |= arguments.has(option);
    divisors_[axis] = formulas_in(arguments.text(option).value_or(kBlockSizeNames[axis]), "--" + option, names);
  }
  if (has_shared_formula(arguments))
    shared_bytes_.emplace(arguments.text("shared-bytes").value(), "--shared-bytes").require_names(names);
}

isa::Dim3 LaunchRule::divided(const Sizes& problem, const sim::Bindings& bindings) const {
  std::array<std::uint32_t, 3> blocks{};
  for (std::size_t axis = 0; axis < blocks.size(); ++axis) {
    std::uint64_t left = problem[axis];
    for (const sim::Formula& divisor : divisors_[axis])
      left = divide_up<std::uint64_t>(left, divisor.whole(bindings, 1, kLargestProblem));
    blocks[axis] = std::min<std::uint64_t>(left, UINT32_MAX);
  }
  return {blocks[0], blocks[1], blocks[2]};
}

std::optional<isa::Dim3> LaunchRule::grid_of_problem(const sim::Bindings& bindings) const {
  if (problem_size_.empty()) return std::nullopt;
  Sizes problem{1, 1, 1};
  for (std::size_t axis = 0; axis < problem_size_.size(); ++axis)
    problem[axis] = problem_size_[axis].whole(bindings, 1, kLargestProblem);
  return divided(problem, bindings);
}

std::string LaunchRule::apply(sim::Bindings bindings, std::optional<isa::Dim3> block, isa::LaunchSpec& launch) const {
  const std::optional<isa::Dim3> own = launch.block;
  if (block) std::tie(launch.block, launch.block_at) = std::pair(block, Position());
  if (!launch.block) return "";
  bind_block(*launch.block, bindings);
  if (shared_bytes_) launch.shared_bytes = shared_bytes_->whole(bindings, 0, 1 << 30);
  if (!problem_size_.empty()) {
    std::tie(launch.grid, launch.grid_at) = std::pair(grid_of_problem(bindings), Position());
    return "";
  }
  if (!launch.grid || (own == launch.block && !has_own_divisors_)) return "";
  if (!own) return "every variant has the grid of --grid; with --problem-size it would follow the block";
  const isa::Dim3 grid = *launch.grid;
  launch.grid_at = {};
  if (grid.count() == grid.x && !has_own_divisors_) {
    launch.grid = {static_cast<std::uint32_t>(
        std::min<std::uint64_t>(divide_up(grid.count() * own->count(), launch.block->count()), UINT32_MAX))};
    return "with no --problem-size, each grid keeps the launch's total of threads";
  }
  launch.grid = divided(
      {std::uint64_t{grid.x} * own->x, std::uint64_t{grid.y} * own->y, std::uint64_t{grid.z} * own->z}, bindings);
  return "with no --problem-size, the problem is the launch's threads along each axis";
}

}  // namespace gpusim::cli
