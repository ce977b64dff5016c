#include "sim/exec/warpgroups.hpp"

#include <algorithm>

#include "isa/ir/wgmma.hpp"
#include "sim/exec/execution.hpp"

namespace gpusim::sim {
namespace {

bool reads_bytes(const SharedMatrix& matrix, std::uint32_t first, std::uint32_t end) {
  return matrix.tiles() > 0 && end > matrix.first() && first < matrix.end() && matrix.overlaps(first, end);
}

bool reads_bytes(const Product& product, std::uint32_t first, std::uint32_t end) {
  return reads_bytes(product.a, first, end) || reads_bytes(product.b, first, end);
}

}  // namespace

void Warpgroups::clear() {
  for (WaveProducts& own : waves_) {
    own.products.clear();
    own.held = {};
    own.committed = 0;
  }
  std::ranges::fill(groups_, Group());
}

void Warpgroups::make_room(const Wave& wave) {
  waves_.resize(wave.block->waves().size());
  groups_.resize(divide_up<std::size_t>(waves_.size(), isa::kWarpgroupWarps));
}

std::span<const Product> Warpgroups::uncommitted(const Wave& wave) const {
  const std::span<const Product> all = in_flight(wave);
  return {std::ranges::find(all, 0U, &Product::age), all.end()};
}

void Warpgroups::hold_registers(const Wave& wave, const Product& product) {
  const RegisterUse& holds = wave.block->execution().code().flight_checks[product.pc].holds;
  waves_[wave.index].held.reads |= holds.reads;
  waves_[wave.index].held.writes |= holds.writes;
}

void Warpgroups::issue(const Wave& wave, const Product& product) {
  make_room(wave);
  waves_[wave.index].products.push_back(product);
  hold_registers(wave, product);
}

bool Warpgroups::gather(const Wave& wave) {
  make_room(wave);
  return ++groups_[wave.index / isa::kWarpgroupWarps].gathered % isa::kWarpgroupWarps == 0;
}

void Warpgroups::close(std::span<const Wave> warpgroup) {
  for (const Wave& wave : warpgroup) {
    ++waves_[wave.index].committed;
    for (Product& product : waves_[wave.index].products) ++product.age;
  }
}

void Warpgroups::wait(const Wave& wave, std::uint32_t keeps) {
  if (in_flight(wave).empty()) return;
  WaveProducts& own = waves_[wave.index];
  std::erase_if(own.products, [&](const Product& product) { return product.age > keeps; });
  own.held = {};
  for (const Product& product : own.products) hold_registers(wave, product);
  std::uint32_t& finished = groups_[wave.index / isa::kWarpgroupWarps].finished;
  finished = std::max(finished, own.committed - std::min(own.committed, keeps));
}

// The four waves of a warpgroup hold the same committed products, and the first stands for them all.
const Product* Warpgroups::find_reader(const Wave& wave, std::uint32_t first, std::uint32_t end) const {
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    const WaveProducts& own = waves_[group * isa::kWarpgroupWarps];
    for (const Product& product : own.products) {
      const bool is_running = product.age > 0 && own.committed - product.age >= groups_[group].finished;
      if (is_running && reads_bytes(product, first, end)) return &product;
    }
  }
  if (&wave.block->warpgroups != this) return nullptr;
  for (const Product& product : uncommitted(wave)) {
    if (reads_bytes(product, first, end)) return &product;
  }
  return nullptr;
}

}  // namespace gpusim::sim
