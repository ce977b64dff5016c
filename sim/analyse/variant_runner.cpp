#include "sim/analyse/variant_runner.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "isa/options/budget.hpp"
#include "sim/analyse/shared_progress.hpp"

namespace gpusim::sim {
namespace {

void fail_point(SweepPoint& point, Diagnostic why) {
  point.failure = std::move(why);
  point.result.reset();
}

// A census is of the build with no budget.
bool is_build_of_census(const BuildOptions& options) {
  return !gives_budget(options.compile) && !options.compile.max_sgprs && options.compile.role_regs.empty() &&
         !options.real_registers;
}

}  // namespace

VariantRunner::VariantRunner(std::span<Variant> variants, OutputVote* vote, std::vector<std::string> outputs,
                             unsigned threads)
    : variants_(variants), vote_(vote), outputs_(std::move(outputs)), threads_(threads), states_(variants.size()) {}

std::optional<Outputs> VariantRunner::run_one(std::size_t variant, RunRequest request, SharedWork& work) {
  SweepPoint& point = variants_[variant].point;
  if (!point.result) return std::nullopt;
  const bool is_timed = request.simulation.mode != RunMode::Functional;
  std::optional<Context> memory;
  request.simulation.execution.print = {};
  if (is_timed && point.profile) request.simulation.observer = (point.profile = std::make_shared<Profile>()).get();
  try {
    // The census outlives this run, and only needs to know that it is to keep its memory.
    if (vote_ != nullptr) request.simulation.on_memory = [](const Context&) {};
    work.lend_to(request);
    if (vote_ != nullptr && (!is_timed || !states_[variant].was_heard))
      request.simulation.on_memory = [&](const Context& after) { memory = after.snapshot(); };
    Result result = sim::run(request, point.result->build);
    if (result.timing.mode == RunMode::Sampled && !is_build_of_census(request.build)) memory.reset();
    if (is_timed) point.result = std::move(result);
  } catch (const InputError& error) {
    fail_point(point, error.diagnostic());
  } catch (const KernelFault& fault) {
    fail_point(point, std::string(kFaultPrefix) + fault.what());
    states_[variant].has_faulted = true;
  }
  if (!point.result || !memory) return std::nullopt;
  std::vector<std::string> names = outputs_;
  for (std::string& name : names) name = owner_of(request.workload->launch, name);
  return Outputs(request.buffers->context, *memory, names);
}

void VariantRunner::run(const std::vector<std::size_t>& chosen, std::optional<RunMode> mode, const Progress& progress) {
  std::vector<const Workload*> workloads;
  workloads.reserve(chosen.size());
  for (const std::size_t variant : chosen) workloads.push_back(variants_[variant].point.request.workload.get());
  std::vector<std::shared_ptr<SharedWork>> shared = share_work(workloads, threads_);
  // The first variant with outputs becomes the reference, whichever thread is quickest. Those behind it wait for that.
  std::vector<std::promise<void>> endings(chosen.size());
  std::vector<std::shared_future<void>> ended;
  ended.reserve(endings.size());
  for (std::promise<void>& ending : endings) ended.push_back(ending.get_future().share());
  ThreadQuota quota(threads_, chosen.size());
  for_each_task(chosen.size(), threads_, progress, [&](std::size_t task, const Progress& report) {
    // Dropping a promise ends the wait for it, on an exception too.
    const std::promise<void> ending = std::move(endings[task]);
    RunRequest request = variants_[chosen[task]].point.request;
    request.simulation.mode = mode.value_or(request.simulation.mode);
    request.simulation.threads = quota.even_share();
    request.simulation.lease_threads = [&](RunWeight weight) { return quota.lease(weight); };
    request.simulation.progress = report;
    std::optional<Outputs> outputs = run_one(chosen[task], std::move(request), *std::exchange(shared[task], nullptr));
    if (!outputs) return;
    for (std::size_t earlier = 0; earlier < task && vote_->needs_reference(); ++earlier)
      std::shared_future(ended[earlier]).wait();
    vote_->hear(chosen[task], std::move(*outputs));
    states_[chosen[task]].was_heard = true;
  });
}

}  // namespace gpusim::sim
