#include "sim/run/regularity.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "sim/run/path_probe.hpp"

namespace gpusim::sim {
namespace {

constexpr std::size_t kMostProbes = 2048;
constexpr std::uint64_t kMostProbedInstructions = 100'000'000;

// The blocks from `low` to `high` along each axis, both included.
struct Box {
  std::array<std::uint64_t, 3> low{};
  std::array<std::uint64_t, 3> high{};
};

class GridDivision {
 public:
  GridDivision(const CensusSubject& subject, const std::function<void()>& poll)
      : context_(subject.context.snapshot()),
        execution_(subject.program, context_, subject.launch, subject.options),
        grid_(subject.launch.grid),
        poll_(poll) {}

  std::optional<RegularWork> run() && {
    return divide({{}, {grid_.x - 1, grid_.y - 1, grid_.z - 1}}) ? std::optional(work_) : std::nullopt;
  }

 private:
  // Bit a of `corner` chooses the high end of axis a.
  std::optional<BlockPath> path_at(const Box& box, unsigned corner) {
    const auto along = [&](int axis) { return (corner >> axis & 1) != 0 ? box.high[axis] : box.low[axis]; };
    const std::uint64_t block = along(0) + grid_.x * (along(1) + grid_.y * along(2));
    const auto [known, is_new] = paths_.try_emplace(block);
    if (is_new && paths_.size() <= kMostProbes && probed_ < kMostProbedInstructions) {
      known->second = probe_path(execution_, block, kMostProbedInstructions - probed_, poll_);
      probed_ += known->second.value_or(BlockPath()).instructions;
    }
    return known->second;
  }

  bool divide(const Box& box) {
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
    return true;
  }

  bool halve(const Box& box, int axis) {
    Box lower = box, upper = box;
    lower.high[axis] = (box.low[axis] + box.high[axis]) / 2;
    upper.low[axis] = lower.high[axis] + 1;
    return divide(lower) && divide(upper);
  }

  Context context_;
  Execution execution_;
  isa::Dim3 grid_;
  const std::function<void()>& poll_;
  std::map<std::uint64_t, std::optional<BlockPath>> paths_;
  std::uint64_t probed_ = 0;
  RegularWork work_;
};

}  // namespace

std::optional<RegularWork> find_regular_work(const CensusSubject& subject, const std::function<void()>& poll) {
  return GridDivision(subject, poll).run();
}

}  // namespace gpusim::sim
