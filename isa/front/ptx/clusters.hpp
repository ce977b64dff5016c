// The addresses of a cluster's shared memory, and the cluster's barrier.
#pragma once

#include "isa/front/ptx/rules.hpp"

namespace gpusim::isa::ptx {

Rules cluster_rules();

// barrier.cluster
void lower_cluster_barrier(Lowering& in);

}  // namespace gpusim::isa::ptx
