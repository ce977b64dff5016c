#include "sim/run/request.hpp"

#include <mutex>
#include <optional>
#include <utility>

namespace gpusim::sim {

class SharedCensus {
 public:
  SharedCensus(RunRequest request, unsigned threads) : request_(std::move(request)), threads_(threads) {}

  // `asking` is the build of a run that needs it.
  CensusTaker& taker(const Build& asking) {
    const std::scoped_lock lock(preparing_);
    if (taker_) return *taker_;
    build_ = without_cap(asking);
    const LaunchPlan& plan = request_.workload->launch;
    staged_ = request_.buffers ? StagedBuffers{request_.buffers->context.snapshot(), request_.buffers->launch}
                               : stage_buffers(plan);
    staged_.launch.module = stage_module(plan, build_.compiled.program, staged_.context);
    return taker_.emplace(CensusSubject{*request_.arch, build_.compiled.program, staged_.context, staged_.launch,
                                        silent_options(*request_.arch, request_.simulation.execution),
                                        request_.simulation.on_memory != nullptr},
                          threads_);
  }

 private:
  Build without_cap(const Build& asking) const {
    BuildOptions options = request_.build;
    options.compile.max_regs = options.compile.max_sgprs = options.compile.min_blocks = options.compile.min_waves =
        std::nullopt;
    options.compile.role_regs.clear();
    options.compile.after_pass = {};
    options.real_registers.reset();
    options.compiler = asking.is_real() ? Compiler::Real : Compiler::BuiltIn;
    try {
      return build_kernel(*request_.arch, request_.workload->input, options);
    } catch (const InputError&) {
      return asking;
    }
  }

  RunRequest request_;
  unsigned threads_;
  std::mutex preparing_;
  Build build_;
  StagedBuffers staged_;
  std::optional<CensusTaker> taker_;
};

std::shared_ptr<SharedCensus> share_census(RunRequest request, unsigned threads) {
  return std::make_shared<SharedCensus>(std::move(request), threads);
}

std::shared_ptr<const Workload> make_workload(Input input) {
  LaunchPlan launch = resolve_launch(input.program, input.launch);
  return std::make_shared<const Workload>(Workload{std::move(input), std::move(launch)});
}

Result run(const RunRequest& request) {
  return run(request, build_kernel(*request.arch, request.workload->input, request.build));
}

Result run(const RunRequest& request, Build build) {
  RunRequest own = request;
  if (!own.buffers) own.buffers = std::make_shared<const StagedBuffers>(stage_buffers(own.workload->launch));
  if (!own.census) own.census = share_census(own, own.simulation.threads);
  own.simulation.census_taker = [&]() -> CensusTaker& { return own.census->taker(build); };
  Timing timing = simulate(*own.arch, build, own.workload->launch, own.simulation, own.buffers.get());
  return {std::move(build), std::move(timing)};
}

}  // namespace gpusim::sim
