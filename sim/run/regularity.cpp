#include "sim/run/regularity.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "sim/run/path_probe.hpp"

namespace gpusim::sim {
namespace {

constexpr std::size_t kMostProbes = 2048;
constexpr std::uint64_t kMostProbedInstructions = 100'000'000;

class GridDivision {
 public:
  GridDivision(const CensusSubject& subject, const std::function<void()>& poll)
      : context_(subject.context.snapshot()),
        execution_(subject.program, context_, subject.launch, subject.options),
        grid_(subject.launch.grid),
        poll_(poll) {}

  std::optional<RegularWork> run() && {
    if (!divide({{}, {grid_.x - 1, grid_.y - 1, grid_.z - 1}})) return std::nullopt;
    work_.usual = std::ranges::max_element(boxes_, {}, [&](const auto& of_path) {
                    return share_within(of_path.second, grid_, grid_.count());
                  })->second;
    return work_;
  }

 private:
  // Bit a of `corner` chooses the high end of axis a.
  std::optional<BlockPath> path_at(const GridBox& box, unsigned corner) {
    const auto along = [&](int axis) { return (corner >> axis & 1) != 0 ? box.high[axis] : box.low[axis]; };
    const std::uint64_t block = along(0) + grid_.x * (along(1) + grid_.y * along(2));
    const auto [known, is_new] = paths_.try_emplace(block);
    if (is_new && paths_.size() <= kMostProbes && probed_ < kMostProbedInstructions) {
      known->second = probe_path(execution_, block, kMostProbedInstructions - probed_, poll_);
      probed_ += known->second.value_or(BlockPath()).instructions;
    }
    return known->second;
  }

  bool divide(const GridBox& box) {
    std::array<BlockPath, 8> corners;
    for (unsigned corner = 0; corner < corners.size(); ++corner) {
      const std::optional<BlockPath> path = path_at(box, corner);
      if (!path) return false;
      corners[corner] = *path;
      for (int axis = 0; axis < 3; ++axis) {
        if (corners[corner & ~(1U << axis)].outcomes != path->outcomes) return halve(box, axis);
      }
    }
    auto share = 1 / static_cast<double>(grid_.count());
    for (int axis = 0; axis < 3; ++axis) share *= static_cast<double>(box.high[axis] - box.low[axis] + 1);
    const auto instructions = static_cast<double>(corners[0].instructions);
    work_ = {work_.mean + share * instructions, std::max(work_.most, instructions)};
    boxes_[corners[0].outcomes].push_back(box);
    return true;
  }

  bool halve(const GridBox& box, int axis) {
    GridBox lower = box, upper = box;
    lower.high[axis] = (box.low[axis] + box.high[axis]) / 2;
    upper.low[axis] = lower.high[axis] + 1;
    return divide(lower) && divide(upper);
  }

  Context context_;
  Execution execution_;
  isa::Dim3 grid_;
  const std::function<void()>& poll_;
  std::map<std::uint64_t, std::optional<BlockPath>> paths_;
  std::map<std::size_t, std::vector<GridBox>> boxes_;  // by their outcomes
  std::uint64_t probed_ = 0;
  RegularWork work_;
};

}  // namespace

std::optional<RegularWork> find_regular_work(const CensusSubject& subject, const std::function<void()>& poll) {
  return GridDivision(subject, poll).run();
}

double share_within(const std::vector<GridBox>& boxes, isa::Dim3 grid, std::uint64_t blocks) {
  // The first block that is not counted. Those before it differ from it first along z, along y or along x.
  const std::array<std::uint64_t, 3> end{blocks % grid.x, blocks / grid.x % grid.y, blocks / grid.x / grid.y};
  std::uint64_t within = 0;
  for (const GridBox& box : boxes) {
    std::uint64_t count = 0, layer = 1;
    for (int axis = 0; axis < 3; ++axis) {
      if (end[axis] < box.low[axis] || end[axis] > box.high[axis]) count = 0;
      count += layer * (std::clamp(end[axis], box.low[axis], box.high[axis] + 1) - box.low[axis]);
      layer *= box.high[axis] - box.low[axis] + 1;
    }
    within += count;
  }
  return static_cast<double>(within) / static_cast<double>(blocks);
}

}  // namespace gpusim::sim
