#include "sim/config/matrix_clock.hpp"

#include <cmath>

#include "isa/ir/values.hpp"

namespace gpusim::sim {

Arch as_clocked_for(Arch arch, const isa::Program& program) {
  bool multiplies = false;
  for (const isa::Function& function : program.functions)
    for_each_instruction(function, [&](const isa::Instruction& one) { multiplies |= is_matrix_product(one.opcode); });
  if (!multiplies) return arch;
  const double share = arch.matrix_clock_share;
  arch.clock_mhz *= share;
  L2Config& l2 = arch.l2;
  DramConfig& dram = arch.dram;
  for (double* rate :
       {&l2.read_bytes_per_cycle, &l2.write_bytes_per_cycle, &l2.local_write_bytes_per_cycle, &arch.l3.bytes_per_cycle})
    *rate /= share;
  for (double* time : {&l2.request_interval, &l2.atomic_interval, &arch.l3.turnaround, &dram.request_overhead,
                       &dram.activate_interval})
    *time *= share;
  for (Cycles* time : {&l2.latency, &l2.far_latency, &l2.fence_latency, &l2.merge_cycles, &arch.l3.latency,
                       &dram.latency, &dram.fetch_latency, &dram.refresh_period, &dram.refresh_cycles, &dram.turnaround,
                       &dram.tlb_miss_latency, &arch.dispatch.launch_overhead})
    *time = Cycles(std::llround(std::ceil(time->real() * share)));
  return arch;
}

}  // namespace gpusim::sim
