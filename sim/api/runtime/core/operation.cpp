#include "sim/api/runtime/core/operation.hpp"

#include <algorithm>

#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/copies.hpp"
#include "sim/api/runtime/core/events.hpp"
#include "sim/api/runtime/core/executable.hpp"
#include "sim/api/runtime/core/launch.hpp"
#include "sim/api/runtime/core/pools.hpp"

namespace gpusim::runtime {
namespace {

struct Executor {
  Time earliest;

  Time operator()(const KernelLaunch& launch) const { return run_kernel(launch, earliest); }
  Time operator()(const Copy& copy) const { return run_copy(copy, earliest); }
  Time operator()(const Fill& fill) const { return run_fill(fill, earliest); }
  Time operator()(const ChildGraph& child) const { return run_graph(*child.graph, earliest); }
  Time operator()(const Empty&) const { return earliest; }
  Time operator()(const WaitEvent& wait) const { return std::max(earliest, wait.event->time.value_or(earliest)); }

  Time operator()(const HostCall& call) const {
    flush_printed();
    run_callback([&] { call.parameters.function(call.parameters.data); });
    return earliest;
  }

  Time operator()(const RecordEvent& record) const {
    record.event->time = earliest;
    record.event->capture = nullptr;
    return earliest;
  }

  Time operator()(const AllocateBlock& allocation) const {
    give_out(allocation.block);
    return earliest;
  }

  Time operator()(const FreeBlock& freed) const {
    return_to_pool(freed.address);
    return earliest;
  }
};

}  // namespace

NodeType type_of(const Operation& operation) {
  return std::visit([](const auto& alternative) { return alternative.kType; }, operation);
}

Time execute(const Operation& operation, Time earliest) {
  return held_fault() == Error::Success ? std::visit(Executor{earliest}, operation) : earliest;
}

}  // namespace gpusim::runtime
