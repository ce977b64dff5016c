#include "sim/timing/matrix_unit.hpp"

#include <algorithm>
#include <cmath>

#include "isa/ir/wgmma.hpp"

namespace gpusim::sim {

// Every type takes the same time, since every depth is as many bytes. The four waves share one reading of b.
ProductWork product_work(const Arch& arch, const isa::Operation& product, std::size_t results) {
  const int columns = wgmma_shape(product, results).columns;
  const int lines = columns * (product.flags.has(isa::Flag::Sparse) ? 2 : 1) +
                    (product.opcode == isa::Opcode::Wgmma ? isa::kWgmmaRows : 0);
  const double passes =
      static_cast<double>(lines) * isa::kWgmmaDepthBytes / (arch.shared.banks * arch.shared.bank_bytes);
  const double reading = passes * arch.shared.pass_interval.real();
  const double cycles = std::max({arch.warpgroups.least_cycles, arch.warpgroups.column_cycles * columns, reading});
  // The factors go first, but leave a little even when they could use the banks throughout [probe].
  constexpr double kLeastShareLeft = 1.0 / 16;
  return {Ticks::of(cycles),
          static_cast<std::uint32_t>(std::lround(1 / std::max(1 - reading / cycles, kLeastShareLeft)))};
}

void MatrixUnit::issue(WaveTiming& wave, const Op& product, Instant now) {
  isa::Operation operation = product.operation;
  operation.flags.clear(isa::Flag::Commit);
  if (operation != operation_ || product.outputs.size() != results_) {
    operation_ = operation;
    results_ = product.outputs.size();
    work_ = product_work(arch_, operation_, results_);
  }
  Port& port = ports_[wave.simd];
  port.reserve(now, work_.pipe);
  const Instant end = port.free_at();
  pipes_.crowd_banks(end, work_.shared_slowdown);
  pipes_.ready_time(wave.simd, arch_.target.cost(isa::CostClass::Matrix).pipe) =
      end - std::min(end - now, (work_.pipe * arch_.warpgroups.queue_instructions).cycles());
  // Its accumulators pass through the register file, which float arithmetic then cannot read.
  Instant& floats = pipes_.ready_time(wave.simd, arch_.target.cost(isa::CostClass::F32).pipe);
  floats = std::max(floats, now) + Cycles(std::llround(work_.pipe.cycles().real() * arch_.warpgroups.arithmetic_share));
  AccessQueue& groups = wave.queue(Queue::Products);
  Wait& done = groups.at(groups.open()).done;
  done = std::max(done, Wait(end + arch_.warpgroups.latency, Activity::Wgmma));
}

void MatrixUnit::close(std::span<WaveTiming> warpgroup) {
  Wait done;
  for (const WaveTiming& wave : warpgroup)
    done = std::max(done, wave.queue(Queue::Products).at(wave.queue(Queue::Products).open()).done);
  for (const WaveTiming& wave : warpgroup) {
    AccessQueue& groups = wave.queue(Queue::Products);
    groups.at(groups.open()).done = done;
    groups.close();
  }
}

}  // namespace gpusim::sim
