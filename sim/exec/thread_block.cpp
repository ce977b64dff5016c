#include "sim/exec/thread_block.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "sim/exec/execution.hpp"
#include "sim/exec/faults.hpp"
#include "sim/exec/lanes.hpp"
#include "sim/exec/stack.hpp"

namespace gpusim::sim {
namespace {

// Barriers count a warp whole, however few of its lanes are left.
std::uint32_t threads_in_warps(LaneMask lanes) {
  return (half_of(lanes, 0) != 0 ? kWarpLanes : 0) + (half_of(lanes, 1) != 0 ? kWarpLanes : 0);
}

std::uint32_t launch_registers(const isa::Program& program) {
  return program.imported ? program.functions[0].resources.count(isa::Bank::Vector)
                          : program.allocated.value().max_regs;
}

// The lanes of a waiting wave are still just past their barrier instructions.
void deliver_reduction(Wave& wave, const BarrierState& barrier) {
  const auto deliver = [&](const Op& op, LaneMask lanes) {
    if (op.operation.opcode != isa::Opcode::BarrierReduce) return;
    const isa::Mode mode = op.operation.mode;
    const bool holds = mode == isa::Mode::Any ? barrier.votes != 0 : barrier.votes == barrier.voters;
    broadcast(op, wave, lanes, mode == isa::Mode::Count ? barrier.votes : holds ? 1 : 0);
  };
  --wave.pc;
  deliver(wave.ops[wave.pc], next_lanes(wave));
  ++wave.pc;
  for (const LaneGroup& group : wave.divergence.groups) deliver(wave.ops[group.pc - 1], group.lanes);
}

}  // namespace

ThreadBlock::ThreadBlock(Execution& execution)
    : execution_(execution), waves_(execution.waves_per_block()), pool_(launch_registers(execution.program())) {
  const Code& code = execution.code();
  const isa::Resources& resources = execution.program().functions[0].resources;
  const std::optional<isa::ImportedLayout>& imported = execution.program().imported;
  shared_start_ = imported ? imported->shared_start : 0;
  shared_bytes_ = resources.shared_bytes + execution.launch().shared_bytes;
  // One row more than is needed, so that a spill's last row may be read whole.
  shared_.resize(shared_bytes_ / sizeof(Row) + 2);

  const std::uint32_t warps = execution.wave_size() / kWarpLanes;
  // An odd count keeps the same register of different waves out of the same set of the host's cache.
  const std::size_t rows = (warps * code.rows_per_warp + code.rows_per_wave) | 1;
  registers_.resize(rows * waves_.size());
  // Only results are written through these pointers, and no result lies among the constants.
  auto* constants = const_cast<std::uint32_t*>(code.constants.front().lanes.data());
  for (std::size_t index = 0; index < waves_.size(); ++index) {
    Wave& wave = waves_[index];
    wave.ops = code.ops.data();
    wave.block = this;
    wave.index = static_cast<std::uint16_t>(index);
    wave.warps = warps;
    wave.first_thread = static_cast<std::uint32_t>(index) * execution.wave_size();
    wave.stack.resize(stack_rows(wave, std::max(resources.stack_bytes, resources.frame_bytes)));
    wave.stack_floor = imported ? imported->stack_top - resources.stack_bytes : 0;
    Row* own = &registers_[index * rows];
    for (std::uint32_t half = 0; half < warps; ++half) {
      wave.areas[half] = {own[code.rows_per_wave + half * code.rows_per_warp].lanes.data(), own->lanes.data(),
                          constants};
    }
  }
  execution.watchdog().add(*this);
}

ThreadBlock::~ThreadBlock() { execution_.watchdog().remove(*this); }

void ThreadBlock::set_registers(Wave& wave, std::uint32_t registers) {
  pool_.ask(waves_, wave, registers);
  release(pool_.grant(waves_), kRegisterPool);
  if (pool_.is_waiting(wave)) hold(wave, kRegisterPool);
}

std::uint32_t ThreadBlock::rank_at(std::uint32_t shared_address) const {
  const std::uint32_t top = shared_address >> isa::kClusterRankShift;
  return execution_.program().imported ? top : top == 0 ? rank_ : top - 1;
}

std::uint32_t ThreadBlock::address_in(std::uint32_t rank, std::uint32_t shared_address) const {
  const std::uint32_t top = execution_.program().imported                 ? rank
                            : rank == 0 && cluster_->blocks().size() == 1 ? 0
                                                                          : rank + 1;
  return top << isa::kClusterRankShift | (shared_address & isa::kSharedOffsetMask);
}

void ThreadBlock::start(std::uint64_t number, std::uint32_t sm, std::shared_ptr<Cluster> cluster) {
  const isa::Program& program = execution_.program();
  const isa::Dim3 size = cluster ? execution_.launch().cluster_size() : isa::Dim3();
  index_ = index_in(execution_.launch().grid, number);
  rank_ = static_cast<std::uint32_t>(number_in(size, {index_.x % size.x, index_.y % size.y, index_.z % size.z}));
  cluster_ = cluster ? std::move(cluster) : std::make_shared<Cluster>(1);
  cluster_->join(*this);
  ranked_start_ = address_in(rank_, shared_start_);
  if (program.imported) shared_start_ = ranked_start_;
  copies.clear();
  if (!execution_.code().flight_checks.empty())
    thread_copies.start(waves_.size(), (shared_start_ & isa::kSharedOffsetMask) + shared_bytes_);
  warpgroups.clear();
  sm_ = sm;
  barriers_.fill({});
  pool_.clear();
  // What a kernel reads before writing it must not depend on which block was here before.
  std::memset(shared_.data(), 0, shared_bytes_);
  std::memset(registers_.data(), 0, registers_.size() * sizeof(Row));
  for (Wave& wave : waves_) std::ranges::fill(wave.stack, Row{});
  live_waves_ = static_cast<std::uint32_t>(waves_.size());
  waiting_waves_ = 0;
  live_threads_ = 0;
  for (Wave& wave : waves_) {
    const std::uint32_t threads = std::min(execution_.wave_size(), execution_.threads_per_block() - wave.first_thread);
    wave.alive = wave.exec = first_lanes(static_cast<int>(threads));
    wave.pc = 0;
    wave.state = WaveState::Running;
    wave.executed = 0;
    wave.frame = 0;
    wave.stack_top = program.imported ? program.imported->stack_top : addressable_bytes(program.functions[0]);
    wave.watch = {.until_check = Watchdog::kCheckInterval};
    wave.calls.clear();
    wave.lone = {};
    wave.sleep = {};
    wave.cluster_phase.reset();
    wave.divergence.groups.clear();
    wave.divergence.continuations.clear();
    live_threads_ += threads_in_warps(wave.alive);
  }
}

void ThreadBlock::vote(std::uint32_t number, LaneMask voters, LaneMask votes) {
  barriers_[number].voters += std::popcount(voters);
  barriers_[number].votes += std::popcount(votes);
}

void ThreadBlock::arrive(Wave& wave, std::uint32_t number, std::uint32_t threads, bool waits) {
  BarrierState& barrier = barriers_[number];
  barrier.expected = threads;
  barrier.arrived += threads_in_warps(wave.alive);
  if (waits) {
    wave.state = WaveState::AtBarrier;
    wave.barrier = static_cast<std::uint8_t>(number);
    barrier.waiting |= std::uint64_t{1} << wave.index;
    ++waiting_waves_;
  }
  released_ = 0;
  release_if_complete(barrier);
  check_for_deadlock();
}

void ThreadBlock::end_lanes(Wave& wave, LaneMask lanes) {
  live_threads_ -= threads_in_warps(wave.alive) - threads_in_warps(wave.alive & ~lanes);
  wave.alive &= ~lanes;
  wave.exec &= ~lanes;
  released_ = 0;
  if (wave.alive == 0) {
    wave.state = WaveState::Ended;
    if (--live_waves_ == 0) execution_.watchdog().block_finished();
    cluster_->end_wave(wave);
    const std::uint64_t by_cluster = released_;
    release(pool_.grant(waves_), kRegisterPool);
    released_ |= by_cluster;
  }
  if (waiting_waves_ > 0) {
    for (BarrierState& barrier : barriers_) release_if_complete(barrier);
  }
  check_for_deadlock();
}

void ThreadBlock::hold(Wave& wave, std::uint8_t barrier) {
  wave.state = WaveState::AtBarrier;
  wave.barrier = barrier;
  ++waiting_waves_;
  check_for_deadlock();
}

void ThreadBlock::release(std::uint64_t waves, std::uint8_t barrier) {
  released_ = 0;
  for_each_lane(waves & first_lanes(static_cast<int>(waves_.size())), [&](int index) {
    if (waves_[index].state != WaveState::AtBarrier || waves_[index].barrier != barrier) return;
    waves_[index].state = WaveState::Running;
    --waiting_waves_;
    released_ |= std::uint64_t{1} << index;
  });
}

void ThreadBlock::release_if_complete(BarrierState& barrier) {
  if (barrier.arrived == 0 || barrier.arrived < (barrier.expected == 0 ? live_threads_ : barrier.expected)) return;
  for_each_lane(barrier.waiting, [&](int index) {
    waves_[index].state = WaveState::Running;
    if (barrier.voters != 0) deliver_reduction(waves_[index], barrier);
    --waiting_waves_;
  });
  released_ |= barrier.waiting;
  barrier = {};
}

void ThreadBlock::refuse_starved_role() const {
  for (const Wave& wave : waves_) {
    if (wave.state != WaveState::AtBarrier || wave.barrier != kRegisterPool) continue;
    throw InputError(blame_instruction(
        wave,
        fmt::format("a role asks for {} registers, but the roles' budgets must average at most the {} that the block "
                    "is launched with; {}",
                    pool_.wanted_by(wave), pool_.at_launch(), pool_.demand(waves_))));
  }
}

void ThreadBlock::check_for_deadlock() const {
  if (!is_stuck()) return;
  const std::span<ThreadBlock* const> blocks = cluster_->blocks();
  const auto is_live = [](const ThreadBlock* block) { return block != nullptr; };
  const auto first = std::ranges::find_if(blocks, is_live);
  if (first == blocks.end() ||
      std::ranges::any_of(blocks, [&](const ThreadBlock* block) { return is_live(block) && !block->is_stuck(); }))
    return;
  const ThreadBlock& stuck = finished() ? **first : *this;
  stuck.refuse_starved_role();
  const Wave& waiting = *std::ranges::find(stuck.waves_, WaveState::AtBarrier, &Wave::state);
  std::string message =
      blame_instruction(waiting, "deadlock: the barriers of " + describe_block(stuck) + " can never fill");
  for (const ThreadBlock* block : blocks) message += is_live(block) ? describe_waves(*block) : "";
  throw Deadlock(message, false);
}

}  // namespace gpusim::sim
