#include "sim/config/matrix_clock.hpp"

#include <algorithm>
#include <cmath>

#include "isa/ir/values.hpp"

namespace gpusim::sim {

namespace {

Cycles scaled(Cycles time, double share) { return Cycles(std::llround(std::ceil(time.real() * share))); }

}  // namespace

bool has_matrix_products(const isa::Program& program) {
  bool multiplies = false;
  for (const isa::Function& function : program.functions)
    for_each_instruction(function, [&](const isa::Instruction& one) { multiplies |= is_matrix_product(one.opcode); });
  return multiplies;
}

Arch as_clocked_for(Arch arch, const isa::Program& program) {
  if (!has_matrix_products(program)) return arch;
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
  for (Cycles* time : {&l2.far_latency, &l2.merge_cycles, &dram.fetch_latency, &dram.refresh_period,
                       &dram.refresh_cycles, &dram.turnaround, &dram.tlb_miss_latency, &arch.dispatch.launch_overhead})
    *time = scaled(*time, share);
  // About half of the way to L2 and back runs on the SMs' clock [probe].
  const Cycles near = l2.latency;
  l2.latency = scaled(near, (1 + share) / 2);
  for (Cycles* time : {&l2.fence_latency, &arch.l3.latency, &dram.latency})
    *time = *time > near ? l2.latency + scaled(*time - near, share) : std::min(*time, l2.latency);
  return arch;
}

}  // namespace gpusim::sim
