#include "sim/analyse/compare_compilers.hpp"

#include "sim/analyse/rates.hpp"

namespace gpusim::sim {

double CompilerComparison::speedup() const { return share_of(real.timing.cycles, built_in.timing.cycles); }

CompilerComparison compare_compilers(RunRequest request) {
  request.buffers = std::make_shared<const StagedBuffers>(stage_buffers(request.workload->launch));
  RunRequest own = request;
  // The built-in allocator's options are for its own side.
  request.build.compiler = Compiler::Real;
  request.build.obstacle.clear();
  Result real = run(request);
  own.build.compiler = Compiler::BuiltIn;
  own.build.compile.strategy = isa::Strategy::Best;
  own.build.compile.max_regs = real.build.max_regs();
  own.build.compile.min_blocks = own.build.compile.min_waves = std::nullopt;
  return {std::move(real), run(own)};
}

}  // namespace gpusim::sim
