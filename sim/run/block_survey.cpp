#include "sim/run/block_survey.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <utility>

#include "isa/ir/imported.hpp"
#include "sim/timing/memory/coalescer.hpp"

namespace gpusim::sim {
namespace {

// Addresses without their low bits.
using Granules = std::vector<std::uint64_t>;

void keep_distinct(Granules& granules) {
  std::ranges::sort(granules);
  granules.erase(std::unique(granules.begin(), granules.end()), granules.end());
}

class Surveyor {
 public:
  Surveyor(const Arch& arch, Execution& execution, const std::function<void()>& poll)
      : execution_(execution),
        poll_(poll),
        block_(execution),
        sms_(arch.sms),
        shift_(std::countr_zero(static_cast<unsigned>(std::max(arch.dram.fetch_bytes, arch.sector_bytes)))) {
    for (const Buffer* buffer : execution.memory().slots())
      survey_.buffers.push_back({buffer == nullptr ? 0 : static_cast<double>(buffer->bytes())});
  }

  std::optional<BlockSurvey> run_first() && {
    granules_of(0);
    return is_too_long_ ? std::nullopt : std::optional(std::move(survey_));
  }

  std::optional<BlockSurvey> run() && {
    const isa::Dim3 grid = execution_.launch().grid;
    const std::array<std::uint64_t, 3> extents{grid.x, grid.y, grid.z};
    const std::array<std::uint64_t, 3> strides{1, grid.x, std::uint64_t{grid.x} * grid.y};
    std::uint64_t centre = 0;
    for (int axis = 0; axis < 3; ++axis) centre += (extents[axis] - 1) / 2 * strides[axis];

    const Granules own = granules_of(centre);
    const BlockSurvey one_block = survey_;
    for (const std::uint64_t granule : own) use_of(granule).bytes += 1 << shift_;
    const auto compare_with = [&](std::uint64_t other, std::optional<int> axis) {
      Granules common;
      std::ranges::set_intersection(own, granules_of(other), std::back_inserter(common));
      std::map<BufferUse*, double> shares;
      for (const std::uint64_t granule : common) shares[&use_of(granule)] += (1 << shift_) / use_of(granule).bytes;
      for (const auto& [use, share] : shares) {
        if (axis) use->overlap[*axis] = share;
        if (other < centre + sms_) use->concurrent_overlap = std::max(use->concurrent_overlap, share);
      }
    };
    for (int axis = 0; axis < 3; ++axis) {
      if (extents[axis] > 1 && !own.empty()) compare_with(centre + strides[axis], axis);
    }
    // A grid of one axis may hold the tiles of two, in rows or bands whose size is a power of two. The centre then ends
    // one, and shares its operands only with earlier blocks.
    for (const std::uint64_t back : {1, 32}) {
      if (grid.count() == grid.x && back <= centre && !own.empty()) compare_with(centre - back, std::nullopt);
    }
    // Faults are likeliest at the ends of the grid, which a sample may not reach.
    for (const std::uint64_t end : {std::uint64_t{0}, grid.count() - 1}) granules_of(end);
    if (is_too_long_) return std::nullopt;
    survey_.instructions = one_block.instructions;
    survey_.spill_instructions = one_block.spill_instructions;
    return std::move(survey_);
  }

 private:
  BufferUse& use_of(std::uint64_t granule) { return survey_.buffers[buffer_of(granule << shift_)]; }

  Granules granules_of(std::uint64_t block) {
    constexpr int kWaveQuantum = 4096;
    const std::uint64_t before = survey_.instructions;
    // A second run of one block would see what the first wrote.
    if (is_too_long_ || !executed_.insert(block).second) return {};
    block_.start(block);
    while (!block_.finished() && !is_too_long_) {
      for (Wave& wave : block_.waves()) {
        if (!takes_turn(wave)) continue;
        for (int count = 0; count < kWaveQuantum && wave.state == WaveState::Running; ++count) execute(wave);
        is_too_long_ |= wave.executed > execution_.options().max_cycles;
      }
      poll_();
    }
    survey_.most_instructions = std::max(survey_.most_instructions, survey_.instructions - before);
    survey_.fewest_instructions = std::min(survey_.fewest_instructions, survey_.instructions - before);
    keep_distinct(touched_);
    return std::exchange(touched_, {});
  }

  void execute(Wave& wave) {
    const isa::Operation& operation = wave.ops[wave.pc].operation;
    const isa::Opcode opcode = operation.opcode;
    ++(is_spill(execution_.code().instruction(wave.pc)) ? survey_.spill_instructions : survey_.instructions);
    const MemoryAccess& access = block_.access;
    const Step taken = step(wave);
    if (taken == Step::Async && has_fact(opcode, isa::Fact::CopyEngine)) {
      for (const GlobalRange& range : block_.effects.ranges) {
        for (std::uint64_t granule = range.address >> shift_; granule << shift_ < range.address + range.bytes;
             ++granule)
          note(granule << shift_, operation.mode != isa::Mode::None);
      }
    }
    if (taken != Step::Memory) return;
    if (opcode != isa::Opcode::Texture && access.space != isa::Space::Global) return;
    for (LaneMask lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      note(opcode == isa::Opcode::Texture ? access.texels[0][lane] : access.address_of(lane), is_atomic(opcode));
    }
  }

  void note(std::uint64_t address, bool updates) {
    const std::uint64_t granule = address >> shift_;
    if ((!touched_.empty() && touched_.back() == granule) || buffer_of(address) >= survey_.buffers.size()) return;
    use_of(granule).has_atomics |= updates;
    touched_.push_back(granule);
    if (touched_.size() < tidy_at_) return;
    keep_distinct(touched_);
    tidy_at_ = std::max(tidy_at_, 2 * touched_.size());
  }

  Execution& execution_;
  const std::function<void()>& poll_;
  ThreadBlock block_;
  std::uint64_t sms_;
  int shift_;
  BlockSurvey survey_;
  std::set<std::uint64_t> executed_;
  Granules touched_;
  std::size_t tidy_at_ = 1 << 16;
  bool is_too_long_ = false;
};

}  // namespace

std::optional<BlockSurvey> survey_first_block(const Arch& arch, Execution& execution,
                                              const std::function<void()>& poll) {
  return Surveyor(arch, execution, poll).run_first();
}

std::optional<BlockSurvey> survey_blocks(const Arch& arch, Execution& execution, const std::function<void()>& poll) {
  return Surveyor(arch, execution, poll).run();
}

}  // namespace gpusim::sim
