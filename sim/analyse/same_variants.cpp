#include "sim/analyse/same_variants.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "sim/analyse/code_key.hpp"

namespace gpusim::sim {
namespace {

bool is_same_buffer(const BufferPlan& a, const BufferPlan& b) {
  const auto* own = std::get_if<FileBytes>(&a.contents);
  const auto* other = std::get_if<FileBytes>(&b.contents);
  const bool has_same_contents = a.contents == b.contents || (own != nullptr && other != nullptr && **own == **other);
  return has_same_contents && a.type == b.type && a.count == b.count && a.address == b.address && !a.texture &&
         !b.texture;
}

bool is_same_argument(const BufferArgument& a, const BufferArgument& b) {
  return a.offset == b.offset && is_same_buffer(a.plan, b.plan);
}

bool is_same_view(const BufferView& a, const BufferView& b) {
  const auto words = [](const BufferView& view) { return view.map ? encode_tensor_map(*view.map) : TensorMapWords(); };
  return a.buffer == b.buffer && a.start == b.start && a.offset == b.offset &&
         a.is_map_in_memory == b.is_map_in_memory && words(a) == words(b);
}

// Errs toward no.
bool is_same_launch(const LaunchPlan& a, const LaunchPlan& b) {
  const auto is_plain = [](const LaunchPlan& plan) {
    return plan.pinned.empty() && plan.pieces.empty() && plan.textures.empty();
  };
  return &a == &b || (is_plain(a) && is_plain(b) && a.grid == b.grid && a.block == b.block && a.cluster == b.cluster &&
                      a.shared_bytes == b.shared_bytes && a.parameters == b.parameters &&
                      std::ranges::equal(a.buffers, b.buffers, is_same_argument) &&
                      std::ranges::equal(a.globals, b.globals, is_same_buffer) &&
                      std::ranges::equal(a.views, b.views, is_same_view));
}

bool is_same_run(const RunRequest& a, const RunRequest& b) {
  const auto conditions = [](const SimulateOptions& options) {
    return std::tuple(options.mode, options.sample_sms, options.l2_start, options.cache_preference);
  };
  return conditions(a.simulation) == conditions(b.simulation) && is_same_launch(a.workload->launch, b.workload->launch);
}

}  // namespace

void merge_same_variants(std::span<Variant> variants) {
  std::vector<std::size_t> order(variants.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t index) {
    return variants[index].point.options().max_regs.value_or(UINT32_MAX);
  });
  std::map<std::string, std::vector<std::size_t>> kept;  // by their code
  for (const std::size_t index : order) {
    SweepPoint& point = variants[index].point;
    if (!point.result) continue;
    std::vector<std::size_t>& alike = kept[code_key(point.result->build)];
    const auto same = std::ranges::find_if(
        alike, [&](std::size_t other) { return is_same_run(point.request, variants[other].point.request); });
    if (same == alike.end()) {
      alike.push_back(index);
    } else {
      variants[index].same_as = *same;
      point.result.reset();
    }
  }
}

}  // namespace gpusim::sim
